// Kaldi on the workloads W5-50, W5-1000 and W6-score. README.md describes arguments and output.
#include <algorithm>
#include <chrono>
#include <ctime>
#include <fstream>
#include <functional>
#include <iostream>

#include "gmm/diag-gmm.h"

using namespace kaldi;
using Job = std::function<double()>;

static Matrix<float> Read(const std::string& path, int columns) {
  std::ifstream file(path + ".f32", std::ios::binary | std::ios::ate);
  file.exceptions(std::ios::failbit);
  Matrix<float> matrix(file.tellg() / sizeof(float) / columns, columns, kUndefined, kStrideEqualNumCols);
  file.seekg(0).read(reinterpret_cast<char*>(matrix.Data()), matrix.SizeInBytes());
  return Matrix<float>(matrix);
}

// A row is a component's weight, means and variances.
static void Fill(DiagGmm& gmm, const MatrixBase<float>& rows) {
  const int dimensions = rows.NumCols() / 2;
  const Matrix<float> columns(rows, kTrans);
  Matrix<float> inverse(rows.ColRange(1 + dimensions, dimensions));
  inverse.InvertElements();
  gmm.Resize(rows.NumRows(), dimensions);
  gmm.SetWeights(columns.Row(0));
  gmm.SetInvVarsAndMeans(inverse, rows.ColRange(1, dimensions));
  gmm.ComputeGconsts();
}

static Job TopFive(const std::string& data, int count) {
  Matrix<float> rows = Read(data + "/ubm", 69), means = Read(data + "/speaker_means", 34);
  static DiagGmm ubm;
  static std::vector<DiagGmm> speakers(count);
  Fill(ubm, rows);
  for (int i = 0; i < count; i++) {
    rows.ColRange(1, 34).CopyFromMat(means.RowRange(512 * i, 512));
    Fill(speakers[i], rows);
  }
  return [frames = Read(data + "/utterance", 34)] {
    std::vector<std::vector<int>> chosen, piece;
    for (int first = 0; first < frames.NumRows(); first += 250) {
      ubm.GaussianSelection(frames.RowRange(first, 250), 5, &piece);
      chosen.insert(chosen.end(), piece.begin(), piece.end());
    }
    // Preselection misreads an unsorted list whose ends look like a range.
    for (auto& list : chosen) std::sort(list.begin(), list.end());
    double sum = 0;
    Vector<float> logs;
    for (const DiagGmm& speaker : speakers)
      for (int t = 0; t < frames.NumRows(); t++) {
        speaker.LogLikelihoodsPreselect(frames.Row(t), chosen[t], &logs);
        sum += logs.LogSumExp();
      }
    return sum / speakers.size() / frames.NumRows();
  };
}

static Job ScoreBands(const std::string& data) {
  const Matrix<float> rows = Read(data + "/band_models", 21);
  static std::vector<DiagGmm> models(840);
  for (int i = 0; i < 840; i++) Fill(models[i], rows.RowRange(16 * i, 16));
  return [frames = Read(data + "/band_utterance", 10)] {
    double sum = 0;
    Matrix<float> logs;
    for (int i = 0; i < 840; i++) {
      models[i].LogLikelihoods(frames.RowRange(i / 210 * 250, 250), &logs);
      for (int t = 0; t < 250; t++) sum += logs.Row(t).LogSumExp();
    }
    return sum / 840 / 250;
  };
}

int main(int argc, char** argv) {
  if (argc != 6) return 2;
  const std::string workload = argv[2];
  const Job job = workload == "W6-score" ? ScoreBands(argv[3]) : TopFive(argv[3], std::stoi(workload.substr(3)));
  using Clock = std::chrono::steady_clock;
  for (double left = std::stod(argv[5]); left > 0;) {
    const auto [wall, cpu] = std::pair(Clock::now(), std::clock());
    const double check = job(), seconds = std::chrono::duration<double>(Clock::now() - wall).count();
    std::cout << seconds << ' ' << double(std::clock() - cpu) / CLOCKS_PER_SEC << ' ' << check << '\n';
    left -= seconds;
  }
}
