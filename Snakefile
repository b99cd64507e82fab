include: "workflow/Snakefile"


rule all:
    input:
        rules.bundled.input,
