title: "spacy_narrative"
description: >
  Trains and measures everything that the package ships, and reruns the tables of Wilner et al. 2021 and of
  Mihaylov and Frank 2017. Corpora are looked for in assets/, or in the folder that NARRATIVE_DATA names.

vars:
  # ROCStories to pretrain on. Each thousand costs about a minute on two cores.
  rocstories: 12000
  # Documents to take from each file for next-event prediction.
  articles: 1100
  plots_and_tales: 120
  # For training the judges. Use float32 on a GPU.
  precision: int8

  # Shorthand for the scripts below.
  narrative: "python -m spacy narrative"
  step: "${vars.narrative} step"
  evaluate: "${vars.narrative} evaluate"
  train: "python -m spacy train"
  scorer: "--components.ending_scorer"
  on_rocstories: "--paths.train corpus/cloze/pretrain.jsonl --paths.dev corpus/cloze/pretrain_dev.jsonl"
  reader: "${vars.train} configs/reader.cfg"
  after: "--components.event_extractor.pretrained"
  story: "${vars.train} configs/story.cfg --paths.train corpus/story/train.jsonl --paths.dev corpus/story/dev.jsonl"
  linker: "${vars.train} configs/linker.cfg"
  pairs: "${vars.linker} --components.character_linker.pretrained training/linker-mentions/model-last --vars.part pairs --vars.batch_size 4"
  linked: "--components.character_linker.pretrained"
  judge: "${vars.train} configs/judge.cfg --paths.dev corpus/judge/watched.jsonl --vars.precision ${vars.precision}"
  large: "--vars.encoder MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli@b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7 --vars.learn_rate 0.0005"
  short: "--measure cloze --measure newer --measure codah --measure pasta --measure union"
  cloze_test: "corpus/cloze/test.jsonl"
  ecare_test: "corpus/judge/ecare.jsonl --no-controls"
  pairs_test: "assets/flipped_pairs.jsonl --pairs --no-controls"

  # The corpora that can be fetched, each at one commit.
  litbank: "https://codeload.github.com/dbamman/litbank/zip/3e50db0ffc033d7ccbb94f4d88f6b99210328ed8"
  gum: "https://codeload.github.com/amir-zeldes/gum/zip/72ce5ac14978a324c2fd18d49484e65292cbe316"
  ud_ewt: "https://raw.githubusercontent.com/UniversalDependencies/UD_English-EWT/15d613d8447b3478787d4c278730a1e48a945efb"
  inscript: "https://codeload.github.com/coli-saar/SSP_sem/zip/8c2a30ff7c8502cdc6fc144a94e4990f2ba6dc8c"
  aesop: "https://codeload.github.com/tanzir5/alignment_tool2.0/zip/a8d9957e8e955be08fa078dbee30b08bb21a8ee7"
  folktales: "https://raw.githubusercontent.com/j-hagedorn/trilogy/722e6072173fdd19239e5ffdb13098b55e3a071a/data"
  ecare: "https://raw.githubusercontent.com/Waste-Wood/e-CARE/c3b52648adcc919303a297a377811e24d703e197/dataset/Causal_Reasoning"
  pdnc: "https://codeload.github.com/Priya22/project-dialogism-novel-corpus/zip/6fda0a78bda5e9da0854f7befb5dab268abefb7e"
  fantasycoref: "https://codeload.github.com/emorynlp/FantasyCoref/zip/241a1dc99c28975c0df424ea1c6d2d2040a97d09"
  gap: "https://raw.githubusercontent.com/google-research-datasets/gap-coreference/83135f26025cdd705c04f77e940d0c9201116b80"
  codah: "https://raw.githubusercontent.com/Websail-NU/CODAH/acf7ffa4041ade86c6f7dd2f92fb08c957350280/data"
  pasta: "https://raw.githubusercontent.com/StonyBrookNLP/pasta/20e903508eefb0ef2ff503e7e31dbae2769a4132/data"
  golem: "https://raw.githubusercontent.com/GOLEM-lab/GOLEMcoref/4de7c854bef8f4848c13a1468d4832c9f6ab8598/data/gold_annotations/english/conll"
  propbank: "https://raw.githubusercontent.com/UniversalPropositions/UP-1.0/b955f2aa8295834fcd0256c131de641116a8443a/UP_English-EWT"
  fairytaleqa: "https://codeload.github.com/uci-soe/FairytaleQAData/zip/a24ddc17364666b7c13a425b9970c87368b03417"
  union: "https://raw.githubusercontent.com/thu-coai/UNION/b43a6db9cdeec85f867a3a3b8671da53c99a1b99/Data/ROCStories/ant_data"
  cohesentia: "https://raw.githubusercontent.com/AviyaMn/CoheSentia/891891af4d38518df2f305fa20a12bc9e63fd2e3/data"

directories: ["assets", "configs", "corpus", "training", "metrics", "packages"]

assets:
  # Get these from the form at cs.rochester.edu/nlp/rocstories. They are known by their content, so any names will do.
  - {dest: assets/cloze_test_val__spring2016.csv, description: "Story Cloze Test 2016 val"}
  - {dest: assets/cloze_test_test__spring2016.csv, description: "Story Cloze Test 2016 test"}
  - {dest: assets/cloze_test_val__winter2018.csv, description: "Story Cloze Test 2018 val"}
  - {dest: assets/cloze_test_test__winter2018.csv, description: "Story Cloze Test 2018 test"}
  - {dest: assets/ROCStories__spring2016.csv, description: "ROCStories 2016"}
  - {dest: assets/ROCStories_winter2017.csv, description: "ROCStories 2017"}
  # `spacy project assets --extra` fetches these. Whole repositories come as archives, as a `git` asset cannot name a commit.
  - {dest: assets/litbank.zip, extra: true, url: "${vars.litbank}", description: "LitBank (CC BY 4.0)"}
  - {dest: assets/gum.zip, extra: true, url: "${vars.gum}", description: "GUM (CC BY; its fiction is non-commercial)"}
  - {dest: assets/ud_ewt/en_ewt-ud-train.conllu, extra: true, url: "${vars.ud_ewt}/en_ewt-ud-train.conllu", description: "UD English EWT train (CC BY-SA 4.0)"}
  - {dest: assets/ud_ewt/en_ewt-ud-dev.conllu, extra: true, url: "${vars.ud_ewt}/en_ewt-ud-dev.conllu", description: "UD English EWT dev (CC BY-SA 4.0)"}
  - {dest: assets/inscript.zip, extra: true, url: "${vars.inscript}", description: "InScript (no licence stated)"}
  - {dest: assets/aesop.zip, extra: true, url: "${vars.aesop}", description: "Aligned fables (CC BY-SA 4.0)"}
  - {dest: assets/folktales/aat.csv, extra: true, url: "${vars.folktales}/aat.csv", description: "Folktales with their types (CC BY-NC)"}
  - {dest: assets/ecare/train.jsonl, extra: true, url: "${vars.ecare}/train.jsonl", description: "e-CARE train (MIT)"}
  - {dest: assets/ecare/dev.jsonl, extra: true, url: "${vars.ecare}/dev.jsonl", description: "e-CARE dev (MIT)"}
  - {dest: assets/pdnc.zip, extra: true, url: "${vars.pdnc}", description: "PDNC (no licence stated)"}
  - {dest: assets/fantasycoref.zip, extra: true, url: "${vars.fantasycoref}", description: "FantasyCoref (no licence stated)"}
  - {dest: assets/gap/gap-development.tsv, extra: true, url: "${vars.gap}/gap-development.tsv", description: "GAP (Apache-2.0)"}
  - {dest: assets/codah/full_data.tsv, extra: true, url: "${vars.codah}/full_data.tsv", description: "CODAH (ODC-By)"}
  - {dest: assets/pasta/val_data.jsonl, extra: true, url: "${vars.pasta}/val_data.jsonl", description: "PASTA val (no licence stated)"}
  - {dest: assets/golem/dev.conll, extra: true, url: "${vars.golem}/dev.conll", description: "GOLEMcoref dev (CC BY-NC 4.0)"}
  - {dest: assets/propbank/en_ewt-up-dev.conllu, extra: true, url: "${vars.propbank}/en_ewt-up-dev.conllu", description: "Universal Propositions, EWT dev (CDLA-Sharing-1.0)"}
  - {dest: assets/fairytaleqa.zip, extra: true, url: "${vars.fairytaleqa}", description: "FairytaleQA (Apache-2.0)"}
  - {dest: assets/union/ant_data.txt, extra: true, url: "${vars.union}/ant_data.txt", description: "UNION's ratings (no licence stated)"}
  - {dest: assets/cohesentia/TrainData.json, extra: true, url: "${vars.cohesentia}/TrainData.json", description: "CoheSentia (no licence stated)"}

workflows:
  all: [convert, featurize, pretrain-masked, pretrain-binary, train, evaluate, assemble, package]
  events: [train-events, train-characters, evaluate-events]
  reader: [reader-1, reader-2, reader-3, reader-4, event-heads, evaluate-reader]
  linker: [linker-mentions, linker-pairs, linker-choices, linker-merges, linker-confidence, evaluate-linker]
  labels: [linker-mentions, evaluate-labels]
  timeline: [train-timeline, evaluate-timeline]
  judge: [convert, judge-data, train-large-judge, train-judge, teach-judge, finish-judge, finish-large-judge, evaluate-judges]
  collections: [evaluate-collections]
  story: [story-data, distil, train-story, evaluate-story]
  features: [table-features]
  lstm: [table-lstm]
  mcnc: [mcnc-reuters, mcnc-stories, table-mcnc, mcnc-news, mcnc-others, table-scaling]
  paper: [table-features, table-lstm, table-wilner, mcnc-reuters, mcnc-stories, table-mcnc, mcnc-news, mcnc-others, table-scaling, plots, tables]
  release: [ship, evaluate-recontext, plots, tables]

# The corpora may lie outside the project, where weasel cannot hash them. So the steps that read them have `no_skip`;
# their output changes only if the data has.
commands:
  # The recontext scorer, and a packaged pipeline.
  - name: convert
    help: "Split the Story Cloze Test, or the sample in its absence"
    script: ["${vars.step} convert --output corpus/cloze --rocstories ${vars.rocstories}"]
    no_skip: true

  - name: featurize
    help: "Parse and encode each sentence, once"
    script:
      - ${vars.step} featurize configs/recontext.cfg --output corpus/featurized.json
        corpus/cloze/pretrain.jsonl corpus/cloze/pretrain_dev.jsonl corpus/cloze/train.jsonl corpus/cloze/dev.jsonl
    deps: [corpus/cloze, configs/recontext.cfg]
    outputs: [corpus/featurized.json]

  - name: pretrain-masked
    help: "Pretrain the attention block by masked-event reconstruction"
    script: ["${vars.train} configs/masked.cfg --output training/masked ${vars.on_rocstories}"]
    deps: [corpus/cloze, configs/masked.cfg]
    outputs: [&masked training/masked/model-last/recontextualizer]

  - name: pretrain-binary
    help: "Pretrain the classifier to tell a story's ending from another's"
    script:
      - ${vars.train} configs/recontext.cfg --output training/binary ${vars.on_rocstories}
        ${vars.scorer}.pretrained training/masked/model-last ${vars.scorer}.model.training_combinations 1
        --vars.epochs 1 --vars.batch_size 64
    deps: [corpus/cloze, configs/recontext.cfg, *masked]
    outputs: [&binary training/binary/model-last/ending_scorer]

  - name: train
    help: "Train the recontext scorer on Story Cloze, and calibrate it"
    script:
      - ${vars.train} configs/recontext.cfg --output training/recontext
        --paths.train corpus/cloze/train.jsonl --paths.dev corpus/cloze/dev.jsonl
        ${vars.scorer}.pretrained training/binary/model-last
        ${vars.scorer}.model.comparison_rank 64 ${vars.scorer}.model.freeze_block true --vars.epochs 4
      - ${vars.step} calibrate training/recontext/model-last corpus/cloze/dev.jsonl --output training/recontext/weights
    deps: [corpus/cloze, configs/recontext.cfg, *binary]
    outputs: [training/recontext/weights]

  - name: evaluate
    help: "Measure it on the test split, with its controls"
    script: ["${vars.evaluate} ${vars.cloze_test} --scorer training/recontext/weights --output metrics/all.json"]
    deps: [corpus/cloze, training/recontext/weights]
    outputs: [metrics/all.json]

  - name: assemble
    help: "Put the parser and the five components in one pipeline"
    script: ["python -m spacy assemble configs/pipeline.cfg training/pipeline --paths.weights training/recontext/weights"]
    deps: [configs/pipeline.cfg, training/recontext/weights]
    outputs: [training/pipeline]

  - name: package
    help: "Build that pipeline's wheel, en_narrative"
    script: ["python -m spacy package training/pipeline packages --name narrative --version 0.2.0 --build wheel --force"]
    deps: [training/pipeline]
    outputs: [packages/en_narrative-0.2.0/dist]

  # The reader. A run that was stopped goes on after its last whole stage.
  - name: reader-1
    help: "Train the reader on two treebanks and LitBank: the first of four stages"
    script: ["${vars.reader} --output training/reader-1"]
    deps: [configs/reader.cfg]
    outputs: [&reader1 training/reader-1/model-last/event_extractor]

  - name: reader-2
    help: "The second stage"
    script: ["${vars.reader} --output training/reader-2 --vars.stage 2 ${vars.after} training/reader-1/model-last"]
    deps: [*reader1]
    outputs: [&reader2 training/reader-2/model-last/event_extractor]

  - name: reader-3
    help: "The third stage, and the realis threshold"
    script:
      - ${vars.reader} --output training/reader-3 --vars.stage 3 ${vars.after} training/reader-2/model-last
      - ${vars.step} threshold training/reader-3/model-last --output training/reader-3/weights
    deps: [*reader2]
    outputs: [training/reader-3/weights]

  - name: reader-4
    help: "The last stage, which also learns from the passages that the threshold was chosen on"
    script:
      - ${vars.reader} --output training/reader-4 --vars.stage 4 ${vars.after} training/reader-3/weights
        --vars.litbank_dev true
    deps: [training/reader-3/weights]
    outputs: [&reader4 training/reader-4/model-last/event_extractor]

  - name: event-heads
    help: "Train the heads for status, factuality, realis, times, places and causes, on the frozen encoder"
    script:
      - ${vars.train} configs/event_heads.cfg --output training/event-heads --vars.reader training/reader-4/model-last
      # The encoder has seen the dev passages, so they cannot choose this. It is half the F1 that is expected.
      - ${vars.step} threshold training/event-heads/model-last --output training/reader --value 0.4
    deps: [configs/event_heads.cfg, *reader4]
    outputs: [training/reader]

  - name: evaluate-reader
    help: "Measure its roles on web text and fiction, and its realis"
    script:
      - ${vars.step} roles --weights training/reader --output metrics/reader_roles_web.json
      - ${vars.step} roles --weights training/reader --treebank gum --output metrics/reader_roles_fiction.json
      - ${vars.step} realis training/reader --output metrics/reader_realis.json
    no_skip: true

  # The light weights, which need no encoder.
  - name: train-events
    help: "Train the event extractor that needs no encoder"
    script:
      - ${vars.train} configs/events.cfg --output training/events
      - ${vars.step} threshold training/events/model-last --output training/events/weights
    no_skip: true

  - name: train-characters
    help: "Train the antecedent ranker on LitBank"
    script: ["${vars.train} configs/characters.cfg --output training/characters"]
    no_skip: true

  - name: evaluate-events
    help: "Measure roles, realis and pronouns"
    script:
      - ${vars.step} roles --weights training/events/weights --output metrics/events_roles_web.json
      - ${vars.step} roles --weights training/events/weights --treebank gum --output metrics/events_roles_fiction.json
      - ${vars.step} realis training/events/weights --output metrics/events_realis.json
      - ${vars.step} pronouns training/characters/model-last --output metrics/characters_pronouns.json
    no_skip: true

  # The neural linker, one part at a time. The reader's pass over the corpora is made once, and kept in cache/.
  - name: linker-mentions
    help: "Train the part that tells which phrases are someone"
    script: ["${vars.linker} --output training/linker-mentions --vars.steps 3000"]
    deps: [configs/linker.cfg]
    outputs: [&mentions training/linker-mentions/model-last/character_linker]

  - name: linker-pairs
    help: "Train the part that scores pairs of references"
    script:
      - ${vars.pairs} --output training/linker-pairs --vars.steps 5000
    deps: [*mentions]
    outputs: [&pairs training/linker-pairs/model-last/character_linker]

  - name: linker-choices
    help: "Train the part that chooses an entity, on texts that the pair scorer has not seen"
    script:
      - ${vars.linker} --output training/linker-choices ${vars.linked} training/linker-pairs/model-last
        --vars.part choices
    deps: [*pairs]
    outputs: [&choices training/linker-choices/model-last/character_linker]

  - name: linker-merges
    help: "Train the part that joins the pieces of one character, over a whole text"
    script:
      - ${vars.linker} --output training/linker-merges ${vars.linked} training/linker-choices/model-last
        --vars.part merges
    deps: [*choices]
    outputs: [&merges training/linker-merges/model-last/character_linker]

  - name: linker-confidence
    help: "Train the part that says how likely each decision is to be right"
    script:
      - ${vars.linker} --output training/linker ${vars.linked} training/linker-merges/model-last
        --vars.part confidence --vars.steps 2000 --vars.rate 0.003
    deps: [*merges]
    outputs: [training/linker/model-last/character_linker]

  - name: evaluate-linker
    help: "Measure who is who, who speaks, how true the confidences are, and what a review mends"
    script:
      - ${vars.step} mentions --weights training/linker/model-last --output metrics/mentions.json
      - ${vars.step} speakers --weights training/linker/model-last --output metrics/speakers.json
      - ${vars.step} confidence --weights training/linker/model-last --output metrics/confidence.json
      - ${vars.step} reviews --weights training/linker/model-last --output metrics/reviews.json
    no_skip: true

  - name: evaluate-labels
    help: "Measure the model's labels against people's, and what each share of them teaches the pair scorer"
    script:
      - ${vars.step} labels
      - ${vars.pairs} --output training/curve/0 --vars.steps 1000 --vars.model_share 0.0
      - ${vars.pairs} --output training/curve/0.5 --vars.steps 1000 --vars.model_share 0.5
      - ${vars.pairs} --output training/curve/1 --vars.steps 1000 --vars.model_share 1.0
      - ${vars.step} learning-curve training/curve
    no_skip: true

  # The event linker, which listens to the shipped reader.
  - name: train-timeline
    help: "Train the order of events, and where scenes begin"
    script: ["${vars.train} configs/event_linker.cfg --output training/timeline"]
    deps: [configs/event_linker.cfg]
    outputs: [training/timeline/model-last/event_linker]

  - name: evaluate-timeline
    help: "Measure order, dates, factuality, times, places, causes and scene breaks"
    script: ["${vars.step} timelines --weights training/timeline/model-last --output metrics/timelines.json"]
    no_skip: true

  # The judges.
  - name: judge-data
    help: "Mix Story Cloze, CODAH, e-CARE, flawed ROCStories, and stories with holes"
    script: ["${vars.step} judge-data corpus/cloze --output corpus/judge"]
    no_skip: true

  - name: train-large-judge
    help: "The first stage of entailment-large"
    script: ["${vars.judge} ${vars.large} --paths.train corpus/judge/large.jsonl --output training/judge-teacher"]
    deps: [corpus/judge, configs/judge.cfg]
    outputs: [&teacher training/judge-teacher/model-last/ending_scorer]

  - name: train-judge
    help: "The first stage of entailment-base"
    script: ["${vars.judge} --paths.train corpus/judge/base.jsonl --output training/judge-first"]
    deps: [corpus/judge, configs/judge.cfg]
    outputs: [&first training/judge-first/model-last/ending_scorer]

  - name: teach-judge
    help: "Its second stage, with endings that the large judge labels, and a third, with stories that lie far back"
    script:
      - ${vars.step} teach training/judge-teacher/model-last corpus/judge --output training/judge-taught.jsonl
      - ${vars.judge} --paths.train training/judge-taught.jsonl --output training/judge-second
        ${vars.scorer}.pretrained training/judge-first/model-last --vars.learn_rate 0.0003
      - ${vars.judge} --paths.train corpus/judge/third.jsonl --output training/judge-third
        ${vars.scorer}.pretrained training/judge-second/model-last --vars.learn_rate 0.0004
    deps: [*first, *teacher]
    outputs: [&third training/judge-third/model-last/ending_scorer]

  - name: finish-judge
    help: "Its last stage, with rewritten ROCStories. The mean of the weights before and after it is calibrated"
    script:
      - ${vars.judge} --paths.train corpus/judge/fourth.jsonl --output training/judge-fourth
        ${vars.scorer}.pretrained training/judge-third/model-last --vars.learn_rate 0.0005
      - ${vars.step} average training/judge-third/model-last training/judge-fourth/model-last --output training/judge-base/mean
      - ${vars.step} calibrate training/judge-base/mean corpus/judge/dev.jsonl --output training/judge-base/weights
      - ${vars.step} calibrate-continuity training/judge-base/weights --limit 20
    deps: [*third, corpus/judge]
    outputs: [training/judge-base/weights]

  - name: finish-large-judge
    help: "The second stage of entailment-large, with many holes and the small judge's false alarms"
    script:
      - ${vars.step} false-alarms training/judge-base/weights corpus/judge --output training/judge-continuity.jsonl
      - ${vars.judge} ${vars.large} --paths.train training/judge-continuity.jsonl --output training/judge-continuity
        ${vars.scorer}.pretrained training/judge-teacher/model-last
      - ${vars.step} calibrate training/judge-continuity/model-last corpus/judge/dev.jsonl --output training/judge-large/weights
      - ${vars.step} calibrate-continuity training/judge-large/weights --limit 20 --left-alone 0.9
    deps: [*teacher, training/judge-base/weights, corpus/judge]
    outputs: [training/judge-large/weights]

  - name: evaluate-judges
    help: "Ship both, and measure them and the untrained model, on what people wrote and rated, and on planted holes"
    script:
      - ${vars.step} ship training/judge-base/weights entailment-base
      - ${vars.step} ship training/judge-large/weights entailment-large
      - ${vars.step} judge entailment-base --output metrics/judge_base.json
      - ${vars.step} judge entailment-base --output metrics/judge_float32.json --measure cloze --precision float32
      - ${vars.step} judge entailment-large --output metrics/judge_large.json --limit 300
      - ${vars.step} judge untrained --output metrics/judge_untrained.json ${vars.short} --limit 300
      - ${vars.step} judge-retrieval --output metrics/judge_retrieval.json
    no_skip: true

  - name: evaluate-collections
    help: "Measure similar stories, alignment, schemas, search, passages, and next and missing events"
    script: ["${vars.step} collections --output metrics/collections.json"]
    no_skip: true

  # Context vectors.
  - name: story-data
    help: "Gather ROCStories, fairy tales, film plots and novels"
    script: ["${vars.step} story-data --output corpus/story"]
    no_skip: true

  - name: distil
    help: "Fit the whitening and the axes, and teach the small encoder's head BERT's verb vectors"
    script: ["${vars.step} distil corpus/story/train.jsonl --output training/story-distilled"]
    deps: [corpus/story]
    outputs: [training/story-distilled]

  - name: train-story
    help: "Train the attention"
    script: ["${vars.story} --output training/story --components.recontextualizer.pretrained training/story-distilled"]
    deps: [corpus/story, configs/story.cfg, training/story-distilled]
    outputs: [training/story/model-last/recontextualizer]

  - name: evaluate-story
    help: "Ship it, and measure it beside the same model untrained, the fixed mix and the paper's block"
    script:
      - ${vars.step} ship training/story/model-last/recontextualizer story-attention
      - ${vars.step} contexts story-attention training/story-distilled story recontext --output metrics/contexts.json
    no_skip: true

  # The papers. Each table keeps its finished runs in training/paper, and repeats those whose data or config has changed.
  - {name: table-features, help: "Mihaylov and Frank, table 3", script: ["${vars.step} features"], no_skip: true}
  - {name: table-lstm, help: "Mihaylov and Frank, table 4 and generated endings", script: ["${vars.step} lstm"], no_skip: true}
  - {name: table-wilner, help: "Wilner et al., tables 2 to 4", script: ["${vars.step} wilner"], no_skip: true}

  - name: mcnc-reuters
    help: "Encode news articles and make next-event questions"
    script: ["${vars.step} mcnc-corpus documents/reuters.jsonl --limit ${vars.articles} --output corpus/mcnc/reuters"]
    outputs: [corpus/mcnc/reuters/tables.json]

  - name: mcnc-stories
    help: "The same for film plots and fairy tales"
    script:
      - ${vars.step} mcnc-corpus documents/movie_plots.jsonl documents/fairy_tales.jsonl
        --limit ${vars.plots_and_tales} --output corpus/mcnc/stories
    outputs: [corpus/mcnc/stories/tables.json]

  - name: mcnc-news
    help: "Encode every article of Reuters"
    script: ["${vars.step} mcnc-corpus documents/reuters.jsonl --rounds 1 --output corpus/mcnc/all/reuters"]
    outputs: [corpus/mcnc/all/reuters/tables.json]

  - name: mcnc-others
    help: "Encode Wikinews, and every film plot and fairy tale but the Grimms'"
    script:
      - ${vars.step} mcnc-corpus documents/wikinews.jsonl --rounds 1 --output corpus/mcnc/all/wikinews
      - ${vars.step} mcnc-corpus documents/movie_plots.jsonl documents/fairy_tales.jsonl --no-grimm --rounds 1
        --output corpus/mcnc/all/stories
    outputs: [corpus/mcnc/all/wikinews/tables.json, corpus/mcnc/all/stories/tables.json]

  - name: table-scaling
    help: "EventComp against the number of documents"
    script:
      - ${vars.step} mcnc-scaling corpus/mcnc/all/reuters corpus/mcnc/all/wikinews corpus/mcnc/all/stories
        --output metrics/scaling.json
    no_skip: true

  - name: table-mcnc
    help: "Wilner et al., table 1, with its controls"
    script:
      - ${vars.step} mcnc corpus/mcnc/reuters
      - ${vars.step} mcnc corpus/mcnc/stories
    no_skip: true

  # A release.
  - name: ship
    help: "Copy the weights of the workflows all, reader, events, linker and timeline into the package"
    script:
      - ${vars.step} ship training/recontext/weights recontext
      - ${vars.step} ship training/linker/model-last/character_linker linker
      - ${vars.step} ship training/reader reader
      - ${vars.step} ship training/timeline/model-last/event_linker timeline
      - ${vars.step} ship training/events/weights events
      - ${vars.step} ship training/characters/model-last/character_linker characters
    no_skip: true

  - name: evaluate-recontext
    help: "Measure the shipped recontext scorer, which is stored at half precision"
    script:
      - ${vars.evaluate} ${vars.cloze_test} --scorer recontext --output metrics/recontext.json
      - ${vars.evaluate} ${vars.ecare_test} --scorer recontext --output metrics/recontext_ecare.json
      - ${vars.evaluate} ${vars.pairs_test} --scorer recontext --output metrics/recontext_pairs.json
    no_skip: true

  - {name: plots, help: "Draw the plots of the docs from metrics/", script: ["${vars.step} plots"], no_skip: true}
  - {name: tables, help: "Write the tables of the README and the docs from metrics/", script: ["${vars.step} tables"], no_skip: true}
