title: "spacy_narrative"
description: >
  Trains and measures everything that the package ships, and reruns the tables of Wilner et al. 2021 and of
  Mihaylov and Frank 2017. Corpora are looked for in assets/, or in the folder that NARRATIVE_DATA names.

vars:
  # ROCStories to pretrain on. Each thousand costs about a minute on two cores.
  rocstories: 12000
  # e-CARE questions in the entailment scorer's first stage.
  effects: 4000
  # Documents to take from each file for next-event prediction.
  articles: 1100
  plots_and_tales: 120
  narrative: "python -m spacy narrative"
  train: "python -m spacy train"
  scorer: "--components.ending_scorer"

directories: ["assets", "configs", "corpus", "training", "metrics", "packages"]

# An asset with no URL is one to get by hand. The Story Cloze and ROCStories files are known by their content, so
# their names do not matter. `spacy project assets --extra` fetches the others.
assets:
  - dest: "assets/cloze_test_val__spring2016.csv"
    description: "Story Cloze Test 2016 val, from the form at cs.rochester.edu/nlp/rocstories"
  - dest: "assets/cloze_test_test__spring2016.csv"
    description: "Story Cloze Test 2016 test, from the same form"
  - dest: "assets/cloze_test_val__winter2018.csv"
    description: "Story Cloze Test 2018 val, from the same form"
  - dest: "assets/cloze_test_test__winter2018.csv"
    description: "Story Cloze Test 2018 test, from the same form"
  - dest: "assets/ROCStories__spring2016.csv"
    description: "ROCStories 2016, from the same form"
  - dest: "assets/ROCStories_winter2017.csv"
    description: "ROCStories 2017, from the same form"
  - dest: "assets/litbank/events"
    extra: true
    git: {repo: "https://github.com/dbamman/litbank", branch: "master", path: "events/tsv"}
    description: "LitBank's event triggers (CC BY 4.0)"
  - dest: "assets/litbank/coref"
    extra: true
    git: {repo: "https://github.com/dbamman/litbank", branch: "master", path: "coref/tsv"}
    description: "LitBank's coreference (CC BY 4.0)"
  - dest: "assets/ud_ewt/en_ewt-ud-dev.conllu"
    extra: true
    url: "https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/15d613d8447b3478787d4c278730a1e48a945efb/en_ewt-ud-dev.conllu"
    description: "UD English EWT dev (CC BY-SA 4.0)"
  - dest: "assets/ecare/train.jsonl"
    extra: true
    url: "https://raw.githubusercontent.com/Waste-Wood/e-CARE/c3b52648adcc919303a297a377811e24d703e197/dataset/Causal_Reasoning/train.jsonl"
    description: "e-CARE train (MIT)"
  - dest: "assets/ecare/dev.jsonl"
    extra: true
    url: "https://raw.githubusercontent.com/Waste-Wood/e-CARE/c3b52648adcc919303a297a377811e24d703e197/dataset/Causal_Reasoning/dev.jsonl"
    description: "e-CARE dev (MIT)"

workflows:
  all: [convert, featurize, pretrain-masked, pretrain-binary, train, evaluate, assemble, package]
  entailment: [convert, entailment-data, train-entailment, train-contrast, train-outcomes, evaluate-entailment]
  events: [train-events, train-litbank, train-characters, evaluate-events]
  features: [table-features]
  lstm: [table-lstm]
  mcnc: [mcnc-reuters, mcnc-stories, table-mcnc]
  paper: [table-features, table-lstm, table-wilner, mcnc-reuters, mcnc-stories, table-mcnc, tables]
  release: [ship, evaluate-recontext, tables]

commands:
  # The corpora may lie outside the project, where weasel cannot hash them. So the steps that read them always run;
  # their output changes only if the data has.
  - name: convert
    help: "Split the Story Cloze Test, or the sample in its absence"
    script:
      - "${vars.narrative} step convert --output corpus/cloze --rocstories ${vars.rocstories}"
    no_skip: true

  - name: featurize
    help: "Parse and encode each sentence, once"
    script:
      - "${vars.narrative} step featurize configs/recontext.cfg corpus/cloze/pretrain.jsonl corpus/cloze/pretrain_dev.jsonl corpus/cloze/train.jsonl corpus/cloze/dev.jsonl --output corpus/featurized.json"
    deps: [corpus/cloze, configs/recontext.cfg]
    outputs: [corpus/featurized.json]

  - name: pretrain-masked
    help: "Pretrain the attention block by masked-event reconstruction"
    script:
      - "${vars.train} configs/masked.cfg --output training/masked --paths.train corpus/cloze/pretrain.jsonl --paths.dev corpus/cloze/pretrain_dev.jsonl"
    deps: [corpus/cloze, configs/masked.cfg]
    outputs: [training/masked/model-last/recontextualizer]

  - name: pretrain-binary
    help: "Pretrain the classifier to tell a story's ending from another's"
    script:
      - "${vars.train} configs/recontext.cfg --output training/binary --paths.train corpus/cloze/pretrain.jsonl --paths.dev corpus/cloze/pretrain_dev.jsonl ${vars.scorer}.pretrained training/masked/model-last ${vars.scorer}.model.training_combinations 1 --vars.epochs 1 --vars.batch_size 64"
    deps: [corpus/cloze, configs/recontext.cfg, training/masked/model-last/recontextualizer]
    outputs: [training/binary/model-last/ending_scorer]

  - name: train
    help: "Train the recontext scorer on Story Cloze, and calibrate it"
    script:
      - "${vars.train} configs/recontext.cfg --output training/recontext --paths.train corpus/cloze/train.jsonl --paths.dev corpus/cloze/dev.jsonl ${vars.scorer}.pretrained training/binary/model-last ${vars.scorer}.model.comparison_rank 64 ${vars.scorer}.model.freeze_block true --vars.epochs 4"
      - "${vars.narrative} step calibrate training/recontext/model-last corpus/cloze/dev.jsonl --output training/recontext/weights"
    deps: [corpus/cloze, configs/recontext.cfg, training/binary/model-last/ending_scorer]
    outputs: [training/recontext/weights]

  - name: evaluate
    help: "Measure it on the test split, with its controls"
    script:
      - "${vars.narrative} evaluate corpus/cloze/test.jsonl --scorer training/recontext/weights --output metrics/all.json"
    deps: [corpus/cloze, training/recontext/weights]
    outputs: [metrics/all.json]

  - name: assemble
    help: "Put the parser and the four components in one pipeline"
    script:
      - "python -m spacy assemble configs/pipeline.cfg training/pipeline --paths.weights training/recontext/weights"
    deps: [configs/pipeline.cfg, training/recontext/weights]
    outputs: [training/pipeline]

  - name: package
    help: "Build that pipeline's wheel, en_narrative"
    script:
      - "python -m spacy package training/pipeline packages --name narrative --version 0.1.0 --build wheel --force"
    deps: [training/pipeline]
    outputs: [packages/en_narrative-0.1.0/dist]

  - name: entailment-data
    help: "Mix Story Cloze with e-CARE and with contrasting endings"
    script:
      - "${vars.narrative} step entailment-data corpus/cloze --output corpus/entailment --effects ${vars.effects}"
    no_skip: true

  - name: train-entailment
    help: "Train the adapters"
    script:
      - "${vars.train} configs/entailment.cfg --output training/entailment --paths.train corpus/entailment/train.jsonl --paths.dev corpus/entailment/dev.jsonl"
    deps: [corpus/entailment, configs/entailment.cfg]
    outputs: [training/entailment/model-last/ending_scorer]

  - name: train-contrast
    help: "Train them on stories where the happy ending is wrong"
    script:
      - "${vars.train} configs/entailment.cfg --output training/entailment_contrast --paths.train corpus/entailment/contrast.jsonl --paths.dev corpus/entailment/dev.jsonl ${vars.scorer}.pretrained training/entailment/model-last --vars.learn_rate 0.0004"
    deps: [corpus/entailment, configs/entailment.cfg, training/entailment/model-last/ending_scorer]
    outputs: [training/entailment_contrast/model-last/ending_scorer]

  # With max_epochs at -1, spaCy keeps the file's order, and so each pair in one batch.
  - name: train-outcomes
    help: "Train them on pairs whose outcome turns on one fact, and calibrate them"
    script:
      - "${vars.train} configs/entailment.cfg --output training/entailment_outcomes --paths.train corpus/entailment/outcomes.jsonl --paths.dev corpus/entailment/dev.jsonl ${vars.scorer}.pretrained training/entailment_contrast/model-last --training.max_epochs=-1 --vars.learn_rate 0.0003"
      - "${vars.narrative} step calibrate training/entailment_outcomes/model-last corpus/entailment/dev.jsonl --output training/entailment/weights"
    deps: [corpus/entailment, configs/entailment.cfg, training/entailment_contrast/model-last/ending_scorer]
    outputs: [training/entailment/weights]

  - name: evaluate-entailment
    help: "Measure the scorer on Story Cloze, e-CARE and the flipped pairs"
    script:
      - "${vars.narrative} evaluate corpus/cloze/test.jsonl --scorer training/entailment/weights --output metrics/entailment.json"
      - "${vars.narrative} evaluate corpus/entailment/ecare.jsonl --scorer training/entailment/weights --no-controls --output metrics/entailment_ecare.json"
      - "${vars.narrative} evaluate assets/flipped_pairs.jsonl --scorer training/entailment/weights --pairs --no-controls --output metrics/entailment_pairs.json"
    deps: [corpus/cloze, corpus/entailment, assets/flipped_pairs.jsonl, training/entailment/weights]
    outputs: [metrics/entailment.json, metrics/entailment_ecare.json, metrics/entailment_pairs.json]

  - name: train-events
    help: "Train the default event extractor on LitBank"
    script:
      - "${vars.train} configs/events.cfg --output training/events"
      - "${vars.narrative} step threshold training/events/model-last --output training/events/weights"
    no_skip: true

  - name: train-litbank
    help: "Train the event extractor that reads the encoder"
    script:
      - "${vars.train} configs/litbank.cfg --output training/litbank"
      - "${vars.narrative} step threshold training/litbank/model-last --output training/litbank/weights"
    no_skip: true

  - name: train-characters
    help: "Train the antecedent ranker on LitBank"
    script:
      - "${vars.train} configs/characters.cfg --output training/characters"
    no_skip: true

  - name: evaluate-events
    help: "Measure roles, realis and pronouns"
    script:
      - "${vars.narrative} step roles --output metrics/roles.json"
      - "${vars.narrative} step realis training/events/weights --output metrics/events_default.json"
      - "${vars.narrative} step realis training/litbank/weights --output metrics/events.json"
      - "${vars.narrative} step pronouns training/characters/model-last --output metrics/characters.json"
    no_skip: true

  # Each table keeps its finished runs in training/paper, and repeats only those whose data or config has changed.
  - name: table-features
    help: "Mihaylov and Frank, table 3"
    script: ["${vars.narrative} step features"]
    no_skip: true

  - name: table-lstm
    help: "Mihaylov and Frank, table 4 and generated endings"
    script: ["${vars.narrative} step lstm"]
    no_skip: true

  - name: table-wilner
    help: "Wilner et al., tables 2 to 4"
    script: ["${vars.narrative} step wilner"]
    no_skip: true

  - name: mcnc-reuters
    help: "Encode news articles and make next-event questions"
    script:
      - "${vars.narrative} step mcnc-corpus documents/reuters.jsonl --limit ${vars.articles} --output corpus/mcnc/reuters"
    outputs: [corpus/mcnc/reuters/tables.json]

  - name: mcnc-stories
    help: "The same for film plots and fairy tales"
    script:
      - "${vars.narrative} step mcnc-corpus documents/movie_plots.jsonl documents/fairy_tales.jsonl --limit ${vars.plots_and_tales} --output corpus/mcnc/stories"
    outputs: [corpus/mcnc/stories/tables.json]

  - name: table-mcnc
    help: "Wilner et al., table 1, with its controls"
    script: ["${vars.narrative} step mcnc corpus/mcnc/reuters corpus/mcnc/stories"]
    no_skip: true

  - name: ship
    help: "Copy the weights of the workflows all, entailment and events into the package"
    script:
      - "${vars.narrative} step ship training/recontext/weights recontext"
      - "${vars.narrative} step ship training/entailment/weights entailment"
      - "${vars.narrative} step ship training/events/weights events"
      - "${vars.narrative} step ship training/litbank/weights litbank"
      - "${vars.narrative} step ship training/characters/model-last/character_linker characters"
    no_skip: true

  - name: evaluate-recontext
    help: "Measure the shipped recontext scorer, which is stored at half precision"
    script:
      - "${vars.narrative} evaluate corpus/cloze/test.jsonl --scorer recontext --output metrics/recontext.json"
      - "${vars.narrative} evaluate corpus/entailment/ecare.jsonl --scorer recontext --no-controls --output metrics/recontext_ecare.json"
      - "${vars.narrative} evaluate assets/flipped_pairs.jsonl --scorer recontext --pairs --no-controls --output metrics/recontext_pairs.json"
    no_skip: true

  - name: tables
    help: "Write the tables of the README and the docs from metrics/"
    script: ["${vars.narrative} step tables"]
    no_skip: true
