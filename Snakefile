"""From raw data to a report. docs/architecture.md has the rule graph, config/README.md the keys."""


include: "workflow/rules/plan.smk"


rule all:
    input:
        RUN.targets(),
    default_target: True
    localrule: True


include: "workflow/rules/ingest.smk"
include: "workflow/rules/represent.smk"
include: "workflow/rules/mine.smk"
include: "workflow/rules/learn.smk"
include: "workflow/rules/evaluate.smk"
include: "workflow/rules/report.smk"
