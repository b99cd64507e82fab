rule rank_features:
    input:
        table=TABLE,
    output:
        shard="results/work/selection/{dataset}/ranking.zip",
    log:
        "results/logs/selection/{dataset}/ranking.log",
    resources:
        mem_mb=megabytes(per_input_mb=30),
        runtime=minutes(per_input_mb=0.02),
    params:
        task=with_wildcards(tasks.ranking),
    run:
        execute(params.task, input, output, log)


rule time_searches:
    """Both directions on the whole table. It uses one core and books all, to be undisturbed."""
    input:
        table=TABLE,
    output:
        shard="results/work/selection/{dataset}/{filter}/timing_{repeat}.zip",
    log:
        "results/logs/selection/{dataset}/{filter}_timing_{repeat}.log",
    conda:
        "../../envs/environment.yaml"
    threads: ALL_CORES
    resources:
        mem_mb=megabytes(per_input_mb=50, base=1000 + settings.selection.cache_mb),
        runtime=minutes(per_input_mb=60),
    params:
        task=with_wildcards(tasks.timing),
        process=own_process,
    shell:
        "{params.process:q} {params.task:q} {log:q} table={input.table:q} shard={output.shard:q}"


rule validate_search:
    """One outer fold, with the discretisation, the filter and the search all inside it."""
    input:
        table=TABLE,
    output:
        shard="results/work/selection/{dataset}/{filter}/{direction}_fold_{fold}_of_{folds}.zip",
    log:
        "results/logs/selection/{dataset}/{filter}_{direction}_fold_{fold}_of_{folds}.log",
    resources:
        mem_mb=megabytes(per_input_mb=50, base=1000 + settings.selection.cache_mb),
        runtime=minutes(per_input_mb=30),
    params:
        task=with_wildcards(tasks.validation),
    run:
        execute(params.task, input, output, log)


rule summarise_selection:
    input:
        rankings=for_tables(rules.rank_features.output.shard, "selection"),
        timings=search_timings,
        folds=search_folds,
        tables=for_tables(TABLE, "selection"),
    output:
        **summary_files("{run}", "selection"),
    log:
        "results/logs/{run}/selection.log",
    localrule: True
    params:
        task=lambda wildcards: tasks.summary(wildcards.run, "selection"),
    run:
        execute(params.task, input, output, log)
