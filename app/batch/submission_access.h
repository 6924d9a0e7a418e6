// What of the grader's files a confined submission gets: its own, and those that the rubric hands to every submission.
#pragma once

#include "app/batch/grading.h"

namespace gridlens::batch {

/// The real paths of the submissions and of the rubric's secrets.
std::vector<std::filesystem::path> secrets_among(std::span<const std::filesystem::path> submissions,
                                                 const Rubric& rubric);

/// What the submission's compiler may read.
FileAccess build_access(const std::filesystem::path& submission, const Rubric& rubric,
                        std::vector<std::filesystem::path> secrets);

/// The submission may write in `folder`. It may read that, the rubric's data, and what the rubric's arguments and
/// defines name by an absolute path, except for a folder that holds a secret.
Confinement run_confinement(const std::filesystem::path& folder, const Rubric& rubric, const FileAccess& access);

/// Copies the rubric's data into `folder`. With `access`, the secrets inside a folder of data are left out.
void copy_data(const Rubric& rubric, const std::filesystem::path& folder, const std::optional<FileAccess>& access);

}  // namespace gridlens::batch
