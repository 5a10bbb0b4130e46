// Texture and surface references, which CUDA 12 removed. Code that was written
// for an older toolkit is linted with whichever is at hand.

#pragma once
#pragma clang system_header

#if CUDART_VERSION >= 12000

struct textureReference {
  int normalized, sRGB;
  cudaTextureFilterMode filterMode;
  cudaTextureAddressMode addressMode[3];
  cudaChannelFormatDesc channelDesc;
};

struct surfaceReference {
  cudaChannelFormatDesc channelDesc;
};

template <class T, int Type = cudaTextureType1D,
          cudaTextureReadMode Mode = cudaReadModeElementType>
struct texture : textureReference {};

template <class T, int Type = 1> struct surface : surfaceReference {};

template <class... Arguments> cudaError_t cudaBindTexture(const Arguments &...);
template <class... Arguments> cudaError_t cudaBindTexture2D(const Arguments &...);
template <class... Arguments> cudaError_t cudaBindTextureToArray(const Arguments &...);
template <class... Arguments> cudaError_t cudaBindSurfaceToArray(const Arguments &...);
template <class Reference> cudaError_t cudaUnbindTexture(const Reference &);

#endif
