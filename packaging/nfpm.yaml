# The Debian package. packaging/build sets the variables.
name: spirvbridge
version: ${VERSION}
arch: ${ARCHITECTURE}
section: devel
maintainer: spirvbridge
description: |
  translator between LLVM IR and SPIR-V, for any version of LLVM
  It has a drop-in llvm-spirv, a command that compiles, inspects and runs OpenCL
  kernels, a C library, and an OpenCL layer that gives any driver SPIR-V.
depends:
  - libc6 (>= ${GLIBC})
suggests: [clang, ocl-icd-libopencl1]
conflicts: [llvm-spirv]
deb:
  triggers:
    activate_noawait: [ldconfig]
contents:
  - {src: "${WORK}/bin/*", dst: /usr/bin/, expand: true}
  - {src: "${WORK}/${LIBRARY}", dst: /usr/lib/, expand: true, file_info: {mode: 0644}}
  - {src: "${LIBRARY}", dst: /usr/lib/libspirvbridge.so, type: symlink, expand: true}
  - {src: "${WORK}/spirvbridge.pc", dst: /usr/lib/pkgconfig/, expand: true}
  - {src: "${WORK}/*.1.gz", dst: /usr/share/man/man1/, expand: true}
  - {src: capi/spirvbridge.h, dst: /usr/include/}
  - {src: packaging/completions/bash, dst: /usr/share/bash-completion/completions/spirvbridge}
  - {src: spirvbridge, dst: /usr/share/bash-completion/completions/llvm-spirv, type: symlink}
  - {src: packaging/completions/zsh, dst: /usr/share/zsh/vendor-completions/_spirvbridge}
  - {src: README.md, dst: /usr/share/doc/spirvbridge/}
  - {src: docs/*.md, dst: /usr/share/doc/spirvbridge/docs/}
  - {src: examples/*, dst: /usr/share/doc/spirvbridge/examples/}
