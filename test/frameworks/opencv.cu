// REQUIRES: opencv
// RUN: %check xfer-* -I/usr/include/opencv4
#include <cuda_runtime.h>
#include <opencv2/core.hpp>
#include <opencv2/core/cuda.hpp>
#include <opencv2/core/cuda_stream_accessor.hpp>
#include <vector>

__global__ void detect(const unsigned char *pixels);
bool grab(cv::Mat &frame);
void blur(cv::InputArray from, cv::OutputArray to);

void fromMat(unsigned char *there, cudaStream_t lane) {
  cv::Mat frame;
  while (grab(frame))
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: {{.*}}[xfer-async-pageable]
    cudaMemcpyAsync(there, frame.ptr(), 1 << 22, cudaMemcpyHostToDevice, lane);
  // CHECK: as a cv::cuda::HostMem
}

void uploadMat(cv::cuda::GpuMat &there, cv::cuda::Stream &lane) {
  cv::Mat frame(1080, 1920, CV_8UC3);
  while (grab(frame))
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: {{.*}}[xfer-async-pageable]
    there.upload(frame, lane);
}

void uploadPinned(cv::cuda::GpuMat &there, cv::cuda::Stream &lane,
                  cv::Mat &given) {
  cv::cuda::HostMem pinned(1080, 1920, CV_8UC3);
  cv::Mat frame = pinned.createMatHeader(), other;
  other = given;
  while (grab(frame)) {
    there.upload(frame, lane);
    there.upload(other, lane);
    lane.waitForCompletion();
  }
}

int readEarly(cv::cuda::GpuMat &there) {
  cv::cuda::Stream lane;
  cv::cuda::HostMem here(1080, 1920, CV_8UC3);
  there.download(here, lane);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: {{.*}}[xfer-use-in-flight]
  int early = here.data[0];
  lane.waitForCompletion();
  return early + here.data[1];
}

void eachFrame(cv::Mat &frame) {
  while (grab(frame)) {
    // CHECK: :[[#@LINE+1]]:[[#]]: warning: {{.*}}[xfer-alloc-in-loop]
    cv::cuda::GpuMat there(frame.rows, frame.cols, frame.type());
    there.upload(frame);
    detect<<<64, 256>>>(there.data);
  }
}

void once(cv::Mat &frame, std::vector<cv::cuda::GpuMat> &kept, void *memory) {
  cv::cuda::GpuMat there, blurred;
  while (grab(frame)) {
    there.upload(frame);
    blur(there, blurred);
    cv::cuda::GpuMat header(8, 8, CV_8U, memory), part(there, cv::Rect());
    detect<<<64, 256>>>(header.data);
    detect<<<64, 256>>>(part.data);
  }
  while (grab(frame)) {
    cv::cuda::GpuMat own(frame);
    kept.push_back(own);
  }
}

void dropsStream(cv::cuda::GpuMat &there, cv::cuda::Stream &lane) {
  cudaStream_t handle = cv::cuda::StreamAccessor::getStream(lane);
  detect<<<64, 256, 0, handle>>>(there.data);
  // CHECK: :[[#@LINE+1]]:[[#]]: warning: {{.*}}[xfer-stream-dropped]
  detect<<<64, 256>>>(there.data);
}
