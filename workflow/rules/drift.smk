rule list_variants:
    input:
        table=TABLE,
    output:
        manifest="results/variants/{dataset}/manifest.csv",
        numbers="results/work/drift/{dataset}/numbers.zip",
    log:
        "results/logs/drift/{dataset}/variants.log",
    resources:
        mem_mb=megabytes(per_input_mb=30),
        runtime=minutes(per_input_mb=0.01),
    params:
        task=with_wildcards(tasks.variants),
    run:
        execute(params.task, input, output, log)


rule write_variant:
    input:
        table=TABLE,
        manifest=rules.list_variants.output.manifest,
    output:
        file="results/variants/{dataset}/swap_{first}_{second}.csv",
    log:
        "results/logs/drift/{dataset}/swap_{first}_{second}.log",
    localrule: True
    params:
        task=with_wildcards(tasks.variant),
    run:
        execute(params.task, input, output, log)


rule evaluate_ks:
    input:
        manifest=rules.list_variants.output.manifest,
        numbers=rules.list_variants.output.numbers,
    output:
        shard="results/work/drift/{dataset}/window_{window}/trials_{batch}.zip",
    log:
        "results/logs/drift/{dataset}/window_{window}_trials_{batch}.log",
    resources:
        mem_mb=megabytes(per_input_mb=5),
        runtime=minutes(per_input_mb=0.01, times=settings.batch_size / 500),
    params:
        task=with_wildcards(tasks.ks_shard),
    run:
        execute(params.task, input, output, log)


rule pool_ks:
    input:
        shards=ks_shards,
    output:
        pooled="results/work/drift/{dataset}/pooled.zip",
    log:
        "results/logs/drift/{dataset}/pool.log",
    localrule: True
    params:
        task=with_wildcards(tasks.ks_pool),
    run:
        execute(params.task, input, output, log)


rule summarise_drift:
    input:
        pooled=for_tables(rules.pool_ks.output.pooled, "drift"),
        tables=for_tables(TABLE, "drift"),
    output:
        **summary_files("{run}", "drift"),
    log:
        "results/logs/{run}/drift.log",
    localrule: True
    params:
        task=lambda wildcards: tasks.summary(wildcards.run, "drift"),
    run:
        execute(params.task, input, output, log)
