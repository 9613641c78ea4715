# Bounds that packages' metadata omits.

# For packages that make their API at run time, so that reading their files proves nothing.
names:
  - package: torchaudio
    specifier: ""
    names: [torchaudio.load, torchaudio.save]
    source: torchaudio/__init__.py in 2.1.2 and 2.2.0; before 2.2 they are set with the backend
    status: measured
  - package: torchaudio
    specifier: "<2.9"
    names: [torchaudio.info]
    source: the same files, and torchaudio/__init__.py in 2.8.0 and 2.9.0
    status: measured

# Imported only by the part of a package that a name belongs to.
implied:
  - names: [torch_geometric.nn.radius_graph, torch_geometric.nn.radius, torch_geometric.nn.knn_graph,
            torch_geometric.nn.knn, torch_geometric.nn.fps, torch_geometric.nn.nearest, torch_geometric.nn.graclus,
            torch_geometric.nn.voxel_grid, torch_geometric.nn.DynamicEdgeConv, torch_geometric.nn.GravNetConv,
            torch_geometric.nn.XConv, torch_geometric.nn.SchNet, torch_geometric.nn.DimeNet,
            torch_geometric.nn.pool.radius_graph, torch_geometric.nn.pool.knn_graph, torch_geometric.nn.pool.fps,
            torch_geometric.transforms.KNNGraph, torch_geometric.transforms.RadiusGraph]
    requires: [torch-cluster]
    source: model-labelled
    status: documented
  - names: [torch_geometric.nn.SplineConv]
    requires: [torch-spline-conv]
    source: model-labelled
    status: documented
  - names: [torch.utils.tensorboard]
    requires: ["tensorboard>=1.15", packaging, six, pillow]
    source: torch/utils/tensorboard/ in the wheels
    status: measured
  - names: [torch.utils.tensorboard]
    versions: ["torch>=2.4"]
    requires: ["pillow>=9.1"]
    source: torch/utils/tensorboard/summary.py in 2.3.1 and 2.4.1, and PIL/Image.py in 9.0.1 and 9.1.0
    status: measured
  - names: [torch.utils.tensorboard]
    versions: ["torch<1.13"]
    requires: ["pillow<10"]
    source: torch/utils/tensorboard/summary.py in 1.12.1 and 1.13.1, and PIL/Image.py in 9.5.0 and 10.0.0
    status: measured
  - names: [tensorboardX.SummaryWriter, matplotlib.pyplot.imread, matplotlib.image.imread]
    requires: [pillow]
    source: model-labelled
    status: documented
  - names: [torch.utils.cpp_extension.load, torch.utils.cpp_extension.load_inline]
    requires: [ninja]
    source: torch/utils/cpp_extension.py in the wheels
    status: measured
  - names: [torchvision.datasets.CocoDetection, torchvision.datasets.CocoCaptions, torchvision.datasets.coco]
    requires: [pycocotools]
    source: model-labelled
    status: documented
  - names: [torchvision.datasets.LSUN, torchvision.datasets.LSUNClass]
    requires: [lmdb]
    source: model-labelled
    status: documented
  - names: [torchvision.datasets.SVHN, torchvision.datasets.Flowers102, torchvision.datasets.ImageNet]
    requires: [scipy]
    source: model-labelled
    status: documented
  - names: [torchvision.io.read_video, torchvision.io.write_video]
    requires: [av]
    source: model-labelled
    status: documented
  - names: [torchaudio.load, torchaudio.save, torchaudio.info]
    requires: [soundfile]
    source: model-labelled
    status: documented
  - names: [pandas.read_excel, pandas.ExcelFile, pandas.ExcelWriter]
    methods: [pandas.DataFrame.to_excel]
    requires: [openpyxl]
    source: import_optional_dependency in pandas/io/ of 2.0.1
    status: measured
  - names: [pandas.read_parquet, pandas.read_feather, pandas.read_orc]
    methods: [pandas.DataFrame.to_parquet, pandas.DataFrame.to_feather]
    requires: [pyarrow]
    source: import_optional_dependency in pandas/io/ of 2.0.1
    status: measured
  - names: [pandas.read_hdf, pandas.HDFStore]
    methods: [pandas.DataFrame.to_hdf]
    requires: [tables]
    source: import_optional_dependency in pandas/io/ of 2.0.1
    status: measured
  - names: []
    methods: [pandas.DataFrame.to_markdown]
    requires: [tabulate]
    source: import_optional_dependency in pandas/core/frame.py of 2.0.1
    status: measured
  - names: [imageio.get_writer, imageio.get_reader, imageio.mimwrite, imageio.mimsave, imageio.v2.get_writer,
            imageio.v2.get_reader, imageio.v2.mimwrite, imageio.v2.mimsave]
    requires: [imageio-ffmpeg]
    source: model-labelled
    status: documented
  - names: [transformers.T5Tokenizer, transformers.LlamaTokenizer, transformers.AlbertTokenizer,
            transformers.XLNetTokenizer, transformers.XLMRobertaTokenizer, transformers.MarianTokenizer,
            transformers.MBartTokenizer, transformers.PegasusTokenizer, transformers.DebertaV2Tokenizer]
    requires: [sentencepiece, protobuf]
    source: model-labelled
    status: documented
  - names: [transformers.Trainer, transformers.TrainingArguments, transformers.Seq2SeqTrainer]
    versions: ["transformers>=4.29"]
    requires: [accelerate]
    source: model-labelled
    status: documented
  - names: [transformers.Trainer, transformers.Seq2SeqTrainer, transformers.pipeline]
    versions: ["transformers>=4.38,<5", "keras>=3"]
    requires: [tf-keras]
    source: transformers/activations_tf.py in 4.46.2
    status: measured
  - names: [tensorflow.compat.v1.layers, tensorflow.compat.v1.nn.rnn_cell, tf_slim]
    versions: ["tensorflow>=2.16"]
    requires: [tf-keras]
    source: tensorflow/python/util/lazy_loader.py in 2.20.0
    status: measured
  - names: [datasets.load_dataset]
    keyword: trust_remote_code
    requires: ["datasets<4"]
    source: datasets/load.py in 3.6.0 and 4.0.0, which no longer runs a data set's script
    status: measured
  - names: [pytorch_lightning.loggers.TensorBoardLogger, lightning.pytorch.loggers.TensorBoardLogger]
    requires: [tensorboard]
    source: model-labelled
    status: documented
  - names: [pytorch_lightning.loggers.WandbLogger, lightning.pytorch.loggers.WandbLogger]
    requires: [wandb]
    source: model-labelled
    status: documented
  - names: [torchaudio.load, torchaudio.save]
    versions: ["torchaudio>=2.9"]
    requires: [torchcodec]
    source: torchaudio/__init__.py and torchaudio/_torchcodec.py in 2.9.0
    status: measured
  - names: [keras]
    unless_text: 'KERAS_BACKEND\W+(torch|jax|numpy|theano|cntk|mxnet)|\b(import|from) theano\b'
    requires: [tensorflow]
    source: keras/backend/__init__.py of 2.2.4; Keras 3's default is model-labelled
    status: documented
  - {names: [keras], with_text: 'KERAS_BACKEND\W+(jax|numpy)\b', requires: [jax], source: model-labelled, status: documented}
  - {names: [keras], with_text: 'KERAS_BACKEND\W+torch\b', requires: [torch], source: model-labelled, status: documented}
  - names: [gym]
    with_text: &atari '(NoFrameskip|Deterministic|-ram|\b(Pong|Breakout|SpaceInvaders|Seaquest|MsPacman))-v\d|\bALE/'
    requires: ["gym[atari]"]
    source: model-labelled
    status: documented
  - {names: [gymnasium], with_text: *atari, requires: ["gymnasium[atari]"], source: model-labelled, status: documented}
  - names: [gym]
    with_text: *atari
    versions: ["atari-py>0.2.6"]
    lacks: has the emulator without the games
    remedy: Import their ROMs with `python -m atari_py.import_roms FOLDER`, and pass --allow-gaps.
    source: the files of atari-py 0.2.6 and 0.2.9
    status: measured
  - names: [gym, gymnasium]
    with_text: *atari
    versions: ["ale-py<0.9"]
    lacks: has the emulator without the games
    remedy: If you accept their licence, add them with --with 'autorom[accept-rom-license]'.
    supplied_by: autorom
    source: the files of ale-py 0.8.1 and 0.9.0
    status: measured
  - names: [gymnasium]
    with_text: '\b(Ant|HalfCheetah|Hopper|Humanoid|Walker2d|Swimmer|Reacher|Pusher|Inverted\w+)-v[45]'
    requires: ["gymnasium[mujoco]"]
    source: model-labelled
    status: documented
  - {names: [pytesseract], programs: [tesseract], source: model-labelled, status: documented}
  - {names: [pdf2image], programs: [pdftoppm], source: model-labelled, status: documented}
  - names: [matplotlib.animation.FFMpegWriter, matplotlib.animation.writers, mediapy.write_video,
            mediapy.read_video, mediapy.VideoWriter, mediapy.VideoReader]
    programs: [ffmpeg]
    source: model-labelled
    status: documented

# The number of values that the code unpacks tells which releases it was written for.
protocols:
  - package: gym
    made_by: [gym.make, gym.vector.make]
    method: step
    by_count: {4: "<0.26", 5: ">=0.25"}
    source: gym/core.py in 0.24.1, 0.25.0 and 0.26.0
    status: measured

legacy_metadata:
  requires: ["setuptools<66", "wheel<0.39", "python<3.12"]
  why: it has a requirement that later tools can't parse, and that setuptools doesn't run on Python 3.12
  source: model-labelled
  status: documented

omitted:
  - package: torch
    requires: numpy
    why: torch converts to and from its arrays, and warns at import without it
    source: import torch in an environment without numpy
    status: measured
  - package: torch
    versions: "<2.3"
    requires: numpy<2
    why: it was compiled against numpy 1, and reports "Numpy is not available" with numpy 2
    source: https://github.com/pytorch/pytorch/issues/132179
    status: documented
  - package: torch
    versions: "<2.2"
    requires: setuptools<70
    why: its extension builder imports packaging from pkg_resources
    source: torch/utils/cpp_extension.py in the wheels, and the files of setuptools 69.5.1 and 70.0.0
    status: measured
  - package: torch
    versions: "<1.11"
    requires: setuptools<59.6
    why: its tensorboard module reads distutils.version without importing it
    source: torch/utils/tensorboard/__init__.py in 1.9.1, 1.10.2 and 1.11.0
    status: measured
  - package: torch
    versions: ">=1.13,<2.1"
    requires: typing-extensions>=3.7.4.3
    why: it imports TypeAlias
    source: torch/serialization.py in 1.13.1 and 2.0.1, and hasattr on typing-extensions 3.7.4.2 and 3.7.4.3
    status: measured
  - package: torch
    versions: "==2.1.*"
    requires: typing-extensions>=4
    why: it imports ParamSpec and Self
    source: torch/optim/optimizer.py in 2.1.2, and hasattr on typing-extensions 3.10.0.2 and 4.0.0
    status: measured
  - package: setuptools
    versions: ">=71"
    requires: packaging>=22
    why: it prefers an installed packaging to its own copy, and calls it with newer arguments
    source: building easydict 1.9 beside packaging 20.9
    status: measured
  - package: torch-geometric
    versions: "<2.3"
    requires: torch-scatter
    why: it imports torch_scatter
    source: the files of torch-geometric 2.2.0 and 2.3.0
    status: measured
  - package: torch-geometric
    versions: "<2.3"
    requires: torch-sparse
    why: it imports torch_sparse
    source: the files of torch-geometric 2.2.0 and 2.3.0
    status: measured
  - package: cloudpickle
    versions: "<1.1"
    requires: python<3.8
    why: it makes code objects as earlier Pythons did, as it is imported
    source: pickling a lambda with cloudpickle 0.5.6, 0.8.1, 1.0.0 and 1.1.1 on Python 3.8
    status: measured
  - package: datasets
    versions: ">=1.3,<2.14.6"
    requires: fsspec<2023.10
    why: it takes later releases' local file system for a remote one, and loads no data set from it
    source: datasets/filesystems/__init__.py in 1.3.0, 2.14.5 and 2.14.6, and fsspec/implementations/local.py in 2023.9.2 and 2023.10.0
    status: measured
  - package: transformers
    versions: ">=4.3,<4.6"
    requires: packaging<22
    why: as it is imported it parses a range as one version, which later releases refuse
    source: dependency_versions_table.py and utils/versions.py in 4.2.2, 4.3.0, 4.5.1 and 4.6.0, and parsing that range with packaging 21.3 and 22.0
    status: measured
  - package: joblib
    versions: "<0.14"
    requires: python<3.8
    why: its copy of cloudpickle makes code objects as earlier Pythons did, as it is imported
    source: importing joblib 0.13.2 and 0.14.0 on Python 3.8
    status: measured
  - package: jax
    requires: jaxlib
    why: it imports jaxlib, which older releases name only in an extra
    source: the files of jax 0.2.10
    status: measured
  - package: jaxlib
    requires: "jax>={version}"
    why: jax refuses a jaxlib that is newer than itself
    source: https://github.com/octo-models/octo/issues/125
    status: documented
  - package: tensorflow
    versions: "==2.6.*"
    requires: keras==2.6.*
    why: tf.keras is that package, and each series of it is written for the same of TensorFlow
    source: the requirements of tensorflow 2.6.1 and later, which state it
    status: documented
  - package: dgl
    versions: "==2.1.0"
    requires: torch>=2,<=2.2.1
    why: importing it loads a graphbolt library that is named for torch's version
    source: the files of dgl 2.1.0
    status: measured
  - package: dgl
    versions: ">=2,<2.4"
    requires: torchdata<0.10
    why: it imports torchdata.datapipes
    source: https://github.com/yf-he/UniGraph2/issues/1
    status: documented
  - &codec
    package: torchcodec
    versions: "==0.2.*"
    requires: torch==2.6.*
    why: it is compiled against that torch
    source: the table in the description of torchcodec 1.0.0
    status: documented
  - {package: torchcodec, versions: ">=0.3,<0.6", requires: "torch==2.7.*", <<: *codec}
  - {package: torchcodec, versions: ">=0.6,<0.8", requires: "torch==2.8.*", <<: *codec}
  - {package: torchcodec, versions: ">=0.8,<0.10", requires: "torch==2.9.*", <<: *codec}
  - {package: torchcodec, versions: "==0.10.*", requires: "torch==2.10.*", <<: *codec}
  - {package: torchcodec, versions: "==0.11.*", requires: "torch==2.11.*", <<: *codec}
  - {package: torchcodec, versions: ">=0.12", requires: "torch>=2.11", <<: *codec}
  - {package: torchcodec, versions: "==0.1.*", requires: "torch==2.5.*", <<: *codec}
  - package: pycocotools
    versions: "<2.0.1"
    requires: numpy<1.18
    why: its evaluation gives linspace a float for a count, which numpy refuses from 1.18
    source: pycocotools/cocoeval.py in 2.0.0 and 2.0.1, and running 2.0.0 on numpy 1.18.2
    status: measured
  - package: pycocotools
    versions: "<2.0.6"
    requires: numpy<1.24
    why: its evaluation uses np.float
    source: pycocotools/cocoeval.py in 2.0.5 and 2.0.6
    status: measured
  - package: chumpy
    versions: "<0.70"
    requires: pip<20.1
    why: its setup.py reads pip's internals as they were then
    source: building chumpy 0.69 beside pip 21.3; the bound is model-labelled
    status: documented
  - package: nvidia-cusolver-cu12
    versions: ">=11.7.4"
    requires: nvidia-cublas-cu12>=12.9
    why: it doesn't load without cublasSetEnvironmentMode
    source: the symbols of cuSOLVER 11.7.3.90 and 11.7.4.40, and of cuBLAS 12.8.4.1 and 12.9.0.13
    status: measured

# A release that breaks much of what was published before it. `before` is about the day from which
# packages were built for it.
horizons:
  - package: numpy
    specifier: "<2"
    before: 2024-04-01
    binds: compiled
    why: modules compiled against numpy 1 don't load on numpy 2
    source: https://github.com/pytorch/pytorch/issues/132179
    status: documented
  - package: numpy
    specifier: "<1.24"
    before: 2022-12-18
    why: numpy 1.24 removed np.int, np.float and ragged arrays
    source: api/numpy.json
    status: measured
  - package: pillow
    specifier: "<10"
    before: 2023-07-01
    why: Pillow 10 removed Image.ANTIALIAS, Image.LINEAR and getsize
    source: api/pillow.json
    status: measured
  - package: protobuf
    specifier: "<3.21"
    before: 2022-05-26
    binds: all
    why: protobuf 4.21 refuses code made by older generators
    source: import tensorboardX 2.1 with protobuf 4.21.1
    status: measured
  - package: setuptools
    specifier: "<82"
    before: 2026-02-08
    why: setuptools 82 drops pkg_resources, which older packages import without declaring it
    source: the files of setuptools 81.0.0 and 82.0.0
    status: measured
  - package: setuptools
    specifier: "<70"
    before: 2024-05-21
    why: setuptools 70 drops pkg_resources.packaging, which older packages import
    source: the files of setuptools 69.5.1 and 70.0.0
    status: measured
