"""The classes that a file may hold, by the name under which they are stored. Light to import.

A stored name never changes. When a class moves or is renamed, only its place here does. The table decides no
result, so it is part of no job's key.
"""

_LEARNERS = "eigenmetric.estimators.metric_learning"
_CLASSIFIERS = "eigenmetric.estimators.classifiers"
_ENSEMBLE = "eigenmetric.estimators.ensemble"
_PREPROCESSING = "eigenmetric.estimators.preprocessing"

SCIKIT_LEARN = {
    "LinearDiscriminantAnalysis": "sklearn.discriminant_analysis:LinearDiscriminantAnalysis",
    "LinearSVC": "sklearn.svm:LinearSVC",
    "LogisticRegression": "sklearn.linear_model:LogisticRegression",
    "MinMaxScaler": "sklearn.preprocessing:MinMaxScaler",
    "Normalizer": "sklearn.preprocessing:Normalizer",
    "PCA": "sklearn.decomposition:PCA",
    "Pipeline": "sklearn.pipeline:Pipeline",
    "SVC": "sklearn.svm:SVC",
    "StandardScaler": "sklearn.preprocessing:StandardScaler",
}
"""The state of these is plain arrays."""

CLASSES = SCIKIT_LEARN | {
    # Estimators
    "AdaptedClassifier": "eigenmetric.estimators.adaptive.adapted:AdaptedClassifier",
    "AdaptedDecoder": "eigenmetric.decoder.adapted:AdaptedDecoder",
    "AdaptiveClassifier": "eigenmetric.estimators.adaptive.classifier:AdaptiveClassifier",
    "Align": f"{_PREPROCESSING}.align:Align",
    "AlphaCML": f"{_LEARNERS}.alpha_cml.learner:AlphaCML",
    "AutoClassifier": f"{_ENSEMBLE}.classifier:AutoClassifier",
    "AutoDecoder": "eigenmetric.decoder.decoder:AutoDecoder",
    "AutoMetric": f"{_LEARNERS}.auto_metric.learner:AutoMetric",
    "AutoRegressor": f"{_ENSEMBLE}.regressor:AutoRegressor",
    "CDL": f"{_LEARNERS}.cdl:CDL",
    "CayleyKleinLMNN": f"{_LEARNERS}.cayley_klein.lmnn:CayleyKleinLMNN",
    "CayleyKleinMMC": f"{_LEARNERS}.cayley_klein.mmc:CayleyKleinMMC",
    "ClassSpecificAlpha": f"{_LEARNERS}.spectral.class_specific:ClassSpecificAlpha",
    "CovJHSVM": f"{_CLASSIFIERS}.kernel_covariance:CovJHSVM",
    "Covariances": "eigenmetric.features.covariances:Covariances",
    "DirectP3": f"{_LEARNERS}.alpha_cml.direct:DirectP3",
    "Outside": "eigenmetric.model.external:External",
    "KNN": f"{_CLASSIFIERS}.knn:KNN",
    "LEITML": f"{_LEARNERS}.le_itml:LEITML",
    "LEML": f"{_LEARNERS}.leml:LEML",
    "LMNN": f"{_LEARNERS}.cayley_klein.lmnn:LMNN",
    "LargestScore": f"{_CLASSIFIERS}.largest_score:LargestScore",
    "LearnedDistances": "eigenmetric.model.distances:LearnedDistances",
    "LocalClustering": f"{_PREPROCESSING}.local_clustering:LocalClustering",
    "Logistic": f"{_CLASSIFIERS}.logistic:Logistic",
    "MDM": f"{_CLASSIFIERS}.mdm:MDM",
    "MMC": f"{_LEARNERS}.cayley_klein.mmc:MMC",
    "PrincipalComponents": f"{_LEARNERS}.projection:PrincipalComponents",
    "Prototypes": "eigenmetric.features.prototypes:Prototypes",
    "RSRML": f"{_LEARNERS}.rsr_ml:RSRML",
    "RemoveCovariates": f"{_PREPROCESSING}.remove_covariates:RemoveCovariates",
    "SVM": f"{_CLASSIFIERS}.svm:SVM",
    "SelectedReading": f"{_LEARNERS}.alpha_cml.selection:SelectedReading",
    "ShrinkageLDA": f"{_LEARNERS}.projection:ShrinkageLDA",
    "SparseCoding": f"{_CLASSIFIERS}.sparse_coding:SparseCoding",
    "SpectralMetric": f"{_LEARNERS}.spectral.learner:SpectralMetric",
    "TangentRidge": "eigenmetric.estimators.tangent_ridge:TangentRidge",
    "TangentSpace": f"{_PREPROCESSING}.tangent_space:TangentSpace",
    # Their fitted parts
    "Calibration": "eigenmetric.estimators.calibration:Calibration",
    "Chart": "eigenmetric.geometry.cayley_klein:Chart",
    "Coverage": "eigenmetric.estimators.adaptive.coverage:Coverage",
    "Discriminant": f"{_LEARNERS}.auto_metric.discriminant:Discriminant",
    "FilterPowers": f"{_ENSEMBLE}.metrics:FilterPowers",
    "FourierFeatures": f"{_ENSEMBLE}.random_features:FourierFeatures",
    "FourierScorer": f"{_ENSEMBLE}.random_features:FourierScorer",
    "KernelScorer": f"{_ENSEMBLE}.exact_kernel:KernelScorer",
    "LinearScorer": f"{_ENSEMBLE}.last_steps:LinearScorer",
    "Member": f"{_ENSEMBLE}.members:Member",
    "Moments": f"{_PREPROCESSING}.align:Moments",
    "OneView": f"{_ENSEMBLE}.metrics:OneView",
    "PowerMap": f"{_LEARNERS}.auto_metric.power:PowerMap",
    "Similarity": f"{_ENSEMBLE}.exact_kernel:Similarity",
    "Spectra": "eigenmetric.geometry.spectra:Spectra",
    "SpectralMap": f"{_LEARNERS}.spectral.mapping:SpectralMap",
    "StartingMap": f"{_LEARNERS}.cayley_klein.starting_map:StartingMap",
    "TargetScale": f"{_ENSEMBLE}.regressor:TargetScale",
    "WeightedAxes": f"{_ENSEMBLE}.metrics:WeightedAxes",
    "WithoutPower": f"{_ENSEMBLE}.metrics:WithoutPower",
    # The parts of a decoder
    "Band": "eigenmetric.decoder.rhythms:Band",
    "Combs": "eigenmetric.decoder.lines:Combs",
    "CombSources": "eigenmetric.decoder.lines:CombSources",
    "Evoked": "eigenmetric.decoder.evoked:Evoked",
    "JoinedMetric": "eigenmetric.decoder.parts:JoinedMetric",
    "LineSources": "eigenmetric.decoder.lines:LineSources",
    "Lines": "eigenmetric.decoder.lines:Lines",
    "MatchedFilters": "eigenmetric.decoder.evoked:MatchedFilters",
    "Part": "eigenmetric.decoder.parts:Part",
    "PrototypeCovariances": "eigenmetric.decoder.evoked:PrototypeCovariances",
    "WholeCovariance": "eigenmetric.decoder.rhythms:WholeCovariance",
    # The model of a run
    "Descriptor": "eigenmetric.features.descriptor:Descriptor",
    "FileFormat": "eigenmetric.study:FileFormat",
    "InputSpec": "eigenmetric.model.input_spec:InputSpec",
    "Model": "eigenmetric.model.model:Model",
    "SubjectModels": "eigenmetric.model.subject_models:SubjectModels",
    "Training": "eigenmetric.model.training:Training",
    "TrainingRange": "eigenmetric.model.training_range:TrainingRange",
    # What the stages of a run hand on
    "AdaptationTrials": "eigenmetric.evaluation.adaptation:AdaptationTrials",
    "Alignment": "eigenmetric.evaluation.design.alignment:Alignment",
    "Anomalies": "eigenmetric.evaluation.screening.anomalies:Anomalies",
    "Answers": "eigenmetric.evaluation.predictions:Answers",
    "Candidate": "eigenmetric.evaluation.candidates:Candidate",
    "ChanceTest": "eigenmetric.evaluation.statistics.chance:ChanceTest",
    "ClassCourses": "eigenmetric.evaluation.statistics.courses:ClassCourses",
    "ClassifierInfo": "eigenmetric.evaluation.candidates:ClassifierInfo",
    "Connections": "eigenmetric.evaluation.statistics.connections:Connections",
    "CovariateCheck": "eigenmetric.evaluation.statistics.confounds:CovariateCheck",
    "Design": "eigenmetric.evaluation.design.design:Design",
    "Examination": "eigenmetric.evaluation.statistics.examination:Examination",
    "ExperimentInfo": "eigenmetric.evaluation.experiment_info:ExperimentInfo",
    "ExperimentResult": "eigenmetric.evaluation.results:ExperimentResult",
    "RecordedChannels": "eigenmetric.evaluation.results:RecordedChannels",
    "Fit": "eigenmetric.evaluation.predictions:Fit",
    "FittedLearners": "eigenmetric.workflow.stages.records:FittedLearners",
    "MethodInfo": "eigenmetric.evaluation.candidates:MethodInfo",
    "MinedTriplets": "eigenmetric.workflow.stages.records:MinedTriplets",
    "Note": "eigenmetric.notes:Note",
    "Overview": "eigenmetric.workflow.stages.records:Overview",
    "Pattern": "eigenmetric.evaluation.patterns:Pattern",
    "Planes": "eigenmetric.evaluation.planes:Planes",
    "Predictions": "eigenmetric.evaluation.predictions:Predictions",
    "Protocol": "eigenmetric.evaluation.design.protocol:Protocol",
    "RawSamples": "eigenmetric.features.epochs:RawSamples",
    "Regions": "eigenmetric.io.regions:Regions",
    "Reliability": "eigenmetric.evaluation.reliability:Reliability",
    "Results": "eigenmetric.evaluation.results:Results",
    "Scope": "eigenmetric.evaluation.design.scope:Scope",
    "Selection": "eigenmetric.evaluation.selection:Selection",
    "Splits": "eigenmetric.evaluation.design.tasks:Splits",
    "Study": "eigenmetric.study:Study",
    "Task": "eigenmetric.evaluation.design.tasks:Task",
    "VariantInfo": "eigenmetric.evaluation.candidates:VariantInfo",
    # Statistics and verdicts
    "AdaptationCurve": "eigenmetric.evaluation.adaptation:AdaptationCurve",
    "Benchmark": "eigenmetric.evaluation.benchmark:Benchmark",
    "Difference": "eigenmetric.evaluation.benchmark:Difference",
    "StudyScore": "eigenmetric.evaluation.benchmark:StudyScore",
    "ClassScores": "eigenmetric.evaluation.summary:ClassScores",
    "Estimate": "eigenmetric.evaluation.estimate:Estimate",
    "ExperimentSummary": "eigenmetric.evaluation.summary:ExperimentSummary",
    "Finding": "eigenmetric.evaluation.summary:Finding",
    "Judgement": "eigenmetric.papers.results:Judgement",
    "LearningEffect": "eigenmetric.evaluation.summary:LearningEffect",
    "Score": "eigenmetric.evaluation.scoreboard:Score",
    "ScoreKey": "eigenmetric.evaluation.scoreboard:ScoreKey",
    "Scoreboard": "eigenmetric.evaluation.scoreboard:Scoreboard",
    "SeedScores": "eigenmetric.evaluation.summary:SeedScores",
    "StudySummary": "eigenmetric.evaluation.summary:StudySummary",
    "SubjectScores": "eigenmetric.evaluation.summary:SubjectScores",
    "TaskSummary": "eigenmetric.evaluation.summary:TaskSummary",
    "WithinLevels": "eigenmetric.evaluation.estimate:WithinLevels",
    # The papers' claims
    "Claim": "eigenmetric.papers.published:Claim",
    "ClaimResult": "eigenmetric.papers.results:ClaimResult",
    "Concentration": "eigenmetric.papers.results:Concentration",
    "Course": "eigenmetric.papers.results:Course",
    "PairResults": "eigenmetric.papers.results:PairResults",
    "PaperResults": "eigenmetric.papers.results:PaperResults",
    "Recipe": "eigenmetric.papers.results:Recipe",
    "ReferenceMatch": "eigenmetric.papers.reference_run:ReferenceMatch",
}

KEEP_NO_SAMPLES = {
    *("AdaptiveClassifier", "AutoClassifier", "AutoRegressor", "LargestScore", "LinearDiscriminantAnalysis"),
    *("AutoDecoder", "LinearSVC", "Logistic", "LogisticRegression", "MDM", "TangentRidge"),
}
KEEP_SAMPLES = {"ClassSpecificAlpha", "CovJHSVM", "KNN", "SVC", "SVM", "SparseCoding"}
"""The classes that label samples, by whether they keep training samples. No step before one keeps any."""

RECORDS_OF_FORMAT_1 = {
    *("Alignment", "ChanceTest", "Connections", "Examination", "ExperimentResult", "Leaks", "Planes"),
    *("Regions", "Reliability", "Results", "Samples", "Suspect", "Task", "Training"),
}
"""In files of format 1, these open as plain namespaces with all their fields."""


def may_be_stored(path: str) -> bool:
    """Whether the class ``module:Class`` can be stored without pickle, going by its name."""
    module, _, name = path.rpartition(":")
    package = "" if module.endswith(".py") else module.partition(".")[0]
    return name in CLASSES and CLASSES[name].partition(".")[0] == package
