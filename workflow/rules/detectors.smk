rule evaluate_detector:
    input:
        table=TABLE,
    output:
        shard="results/work/detectors/{dataset}/{method}/window_{window}_trials_{batch}.zip",
    log:
        "results/logs/detectors/{dataset}/{method}_window_{window}_trials_{batch}.log",
    wildcard_constraints:
        method=NAME_PATTERN,
    resources:
        mem_mb=megabytes(per_input_mb=30),
        runtime=minutes(per_input_mb=1, times=settings.detectors.batch_size / 50),
    params:
        task=with_wildcards(tasks.detector_shard),
    run:
        execute(params.task, input, output, log)


rule evaluate_repair:
    """What a swap costs a classifier, and how much of that each response wins back."""
    input:
        table=TABLE,
    output:
        shard="results/work/detectors/{dataset}/repair_window_{window}_trials_{trials}.zip",
    log:
        "results/logs/detectors/{dataset}/repair_window_{window}_trials_{trials}.log",
    resources:
        mem_mb=megabytes(per_input_mb=30),
        runtime=minutes(per_input_mb=1),
    params:
        task=with_wildcards(tasks.repair),
    run:
        execute(params.task, input, output, log)


rule summarise_detectors:
    input:
        shards=detector_shards,
        repairs=repair_shards,
        tables=for_tables(TABLE, "detectors"),
    output:
        **summary_files("{run}", "detectors"),
    log:
        "results/logs/{run}/detectors.log",
    localrule: True
    params:
        task=lambda wildcards: tasks.summary(wildcards.run, "detectors"),
    run:
        execute(params.task, input, output, log)


rule compare_files:
    input:
        records=RECORDS,
        watched=lambda wildcards: by_content(*settings.comparisons[wildcards.name].files),
    output:
        page=report(
            "results/comparisons/{name}.html", category="Comparisons", labels={"name": "{name}"}
        ),
        verdicts="results/comparisons/{name}.json",
    log:
        "results/logs/comparisons/{name}.log",
    resources:
        mem_mb=megabytes(per_input_mb=30),
        runtime=minutes(per_input_mb=0.02),
    params:
        task=with_wildcards(tasks.comparison),
    run:
        execute(params.task, input, output, log)


rule comparisons:
    input:
        expand(
            "results/comparisons/{name}.{kind}", name=settings.comparisons, kind=["html", "json"]
        ),
