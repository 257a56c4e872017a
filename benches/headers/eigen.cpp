#include <Eigen/Dense>
#include <cstdio>

int main() {
  const Eigen::Matrix3d turn = Eigen::AngleAxisd(0.01, Eigen::Vector3d::UnitZ()).toRotationMatrix();
  Eigen::MatrixXd points = Eigen::MatrixXd::Ones(3, 1000);
  double total = 0;
  for (int round = 0; round < 20000; ++round) {
    for (Eigen::Index i = 0; i < points.cols(); ++i) {
      const Eigen::Vector3d point = turn * points.col(i) + Eigen::Vector3d(0.0, 0.0, 0.001);
      points.col(i) = point;
      total += point.squaredNorm();
    }
  }
  std::printf("%.0f\n", total);
}
