TABLE = "results/work/tables/{dataset}.zip"


rule prepare_table:
    """A bundled, local or generated table, verified."""
    input:
        records=RECORDS,
        watched=lambda wildcards: by_content(settings.datasets[wildcards.dataset].file),
    output:
        table=TABLE,
    log:
        "results/logs/tables/{dataset}.log",
    wildcard_constraints:
        dataset=one_of(name for name in settings.datasets if not tasks.is_downloaded(name)),
    resources:
        mem_mb=megabytes(per_input_mb=30),
        runtime=minutes(per_input_mb=0.02),
    params:
        task=with_wildcards(tasks.table),
    run:
        execute(params.task, input, output, log)


rule download_table:
    """A remote table, verified. Compute nodes often have no network."""
    input:
        records=RECORDS,
    output:
        table=TABLE,
    log:
        "results/logs/tables/{dataset}.log",
    wildcard_constraints:
        dataset=one_of(name for name in settings.datasets if tasks.is_downloaded(name)),
    localrule: True
    params:
        task=with_wildcards(tasks.table),
    run:
        execute(params.task, input, output, log, network=settings.network)
