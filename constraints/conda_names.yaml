# How conda's package names relate to PyPI's. Names are in lower case, with "-" for "_".
source: Model-labelled. Each PyPI name was compared with PyPI's list of projects.
status: documented

renamed:
  brotli-python: brotli
  dask-core: dask
  faiss: faiss-cpu
  matplotlib-base: matplotlib
  msgpack-python: msgpack
  numpy-base: numpy
  opencv: opencv-python
  opencv3: opencv-python
  py-opencv: opencv-python
  py-xgboost: xgboost
  pyg: torch-geometric
  pyqt: pyqt5
  pytables: tables
  python-blosc: blosc
  python-fastjsonschema: fastjsonschema
  python-flatbuffers: flatbuffers
  python-graphviz: graphviz
  python-kaleido: kaleido
  python-lmdb: lmdb
  python-tzdata: tzdata
  python-xxhash: xxhash
  pytorch: torch
  pytorch-cluster: torch-cluster
  pytorch-cpu: torch
  pytorch-geometric: torch-geometric
  pytorch-gpu: torch
  pytorch-nightly: torch
  pytorch-scatter: torch-scatter
  pytorch-sparse: torch-sparse
  pytorch-spline-conv: torch-spline-conv
  pysoundfile: soundfile
  seaborn-base: seaborn
  tensorflow-base: tensorflow
  torchvision-cpu: torchvision

# PyPI has these only as source that needs a system library, so they are installed only if the code imports them.
built_against_conda: cupy gdal mpi4py openbabel pyaudio pycairo pygraphviz scikit-sparse

# Compilers, native libraries and metapackages. PyPI has unrelated projects under many of these names.
not_python: >-
  -* lib* *-linux-64 *-linux-aarch64 *-osx-64 *-osx-arm64 *-win-64 *-mutex *-cos[67]-* *-cpp *-compiler xorg-* aws-*
  font-* fonts-* cuda cuda-* cuda[0-9]* cudatoolkit* magma* mkl* intel-* llvm llvm-* clang* gcc* gxx* gfortran*
  binutils* gst-* qt qt-* qt[56]* m2-* m2w64-* msys2-* vs20* vc vc14* r-* ros-* xcb-* ocl-icd* nsight-*
  alsa-lib anaconda aom attr blas blas-devel blosc boost brotli brotli-bin bzip2 c-ares c-blosc2 ca-certificates cairo
  ccache cfitsio charls colmap compilers cpuonly cub cudnn cupti curl cyrus-sasl dav1d dbus double-conversion
  eigen embree expat ffmpeg fftw flann fontconfig freeglut freeimage freetype fribidi gdk-pixbuf geos geotiff gettext
  gflags giflib git git-lfs gl2ps glew glib glib-tools glog gmp gnutls graphite2 graphviz gstreamer gtk2 gtk3 gts
  harfbuzz hdf4 hdf5 icc-rt icu imagemagick imath jasper jbig jpeg jsoncpp jxrlib keyutils krb5 lame lcms2
  lerc leveldb lmdb lz4-c lzo make mesa mesalib metis mpc mpfr mpg123 mpi mpich mysql mysql-common mysql-libs
  nccl ncurses nettle ninja-base nodejs nomkl nspr nss nvidiacub openblas openh264 openjdk openjpeg openmpi openssl
  orc p11-kit pandoc pango patchelf pcre pcre2 perl pixman pkg-config poppler portaudio proj pthread-stubs pugixml
  pulseaudio python-abi pytorch-cuda qhull re2 readline rhash rust snappy sox sparsehash sqlite suitesparse svt-av1
  swig tbb tbb-devel tk torchtriton tzdata ucrt unzip utf8proc wget x264 x265 xerces-c xxhash xz yaml zeromq
  zfp zip zlib zlib-ng zstd
