// A grader's folder, with the submissions in class/ and the expected output in out.txt.
#pragma once

#include <gmock/gmock.h>

#include "tests/app/command_line.h"

namespace gridlens::test {

class Course : public testing::Test {
protected:
    std::string in(const std::string& name) const { return folder.path() / name; }

    /// A program that launches a kernel and then runs `statements`.
    void submit(const std::string& name, const std::string& statements, const std::string& top = "") const {
        folder.write("class/" + name, top +
                                          "\n__global__ void one(int* x) { *x = 1; }\n"
                                          "int main(int argc, char** argv) {\n"
                                          "    int *x, got; cudaMalloc(&x, 4); one<<<1, 1>>>(x);\n"
                                          "    cudaMemcpy(&got, x, 4, cudaMemcpyDeviceToHost);\n" +
                                          statements + "\n}\n");
    }

    /// "pass", or "fail: REASON", by submission.
    std::map<std::string, std::string> check(std::string_view expected, const Arguments& more = {}) {
        Arguments arguments = {"check", in("class"), "--expect", folder.write("out.txt", expected), "--report", "-"};
        arguments.insert(arguments.end(), more.begin(), more.end());
        answer = run_gridlens(arguments);
        std::map<std::string, std::string> results;
        const Json rows = answer.json()["submissions"];
        for (const Json& row : rows) {
            results[row["submission"]] = row["result"].get<std::string>() +
                                         (row["reason"].is_null() ? "" : ": " + row["reason"].get<std::string>());
        }
        return results;
    }

    Scratch folder;
    Answer answer;
};

}  // namespace gridlens::test
