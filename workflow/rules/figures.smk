rule draw_figure:
    input:
        sources=exhibit_sources,
    output:
        pdf="results/{run}/figures/{name}.pdf",
        png=report(
            "results/{run}/figures/{name}.png",
            caption="../report/exhibit.rst",
            category=exhibit_category,
            labels=exhibit_label,
        ),
    log:
        "results/logs/{run}/{name}.log",
    localrule: True
    params:
        task=with_wildcards(exhibits.task),
        caption=with_wildcards(exhibits.caption),
    run:
        execute(params.task, input, output, log)


rule write_table:
    input:
        sources=exhibit_sources,
    output:
        csv=report(
            "results/{run}/tables/{name}.csv",
            caption="../report/exhibit.rst",
            category=exhibit_category,
            labels=exhibit_label,
        ),
        markdown="results/{run}/tables/{name}.md",
        latex="results/{run}/tables/{name}.tex",
    log:
        "results/logs/{run}/{name}.log",
    localrule: True
    params:
        task=with_wildcards(exhibits.task),
        caption=with_wildcards(exhibits.caption),
    run:
        execute(params.task, input, output, log)
