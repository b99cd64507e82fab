rule write_page:
    input:
        shown=with_wildcards(exhibits.shown_files),
        provenance=with_wildcards(exhibits.provenance_files),
    output:
        page=report("results/{run}/index.html", category="Whole study", labels={"run": "{run}"}),
    log:
        "results/logs/{run}/page.log",
    localrule: True
    params:
        task=with_wildcards(exhibits.page_task),
    run:
        execute(params.task, input, output, log)
