// Records with padding, filled field by field and copied whole; views passed by value.
#include <cstdio>

enum class Grade : char { Fail = 'F', Pass = 'P', Merit = 'M' };

struct Student
{
    Grade grade;
    double average;
    short id;
    bool repeating;
};

struct MarkSheet
{
    char course[5];
    int students, exams;
    const unsigned char* marks;
    double meritFrom;

    __device__ int Mark(int student, int exam) const { return marks[student * exams + exam]; }
};

template <typename T> struct Span { T* items; int count; };

__global__ void Assess(const MarkSheet sheet, Span<Student> out)
{
    int s = blockDim.x * blockIdx.x + threadIdx.x;
    if (s >= out.count) return;
    int total = 0;
    for (int e = 0; e < sheet.exams; e++) total += sheet.Mark(s, e);
    Student& me = out.items[s];
    me.average = double(total) / sheet.exams;
    me.grade = me.average >= sheet.meritFrom ? Grade::Merit : me.average >= 45 ? Grade::Pass : Grade::Fail;
    me.id = sheet.course[s % 4] * 100 + s;
    me.repeating = me.grade == Grade::Fail;
}

__device__ Student Fetch(Span<Student> list, int i) { return list.items[i]; }

__global__ void Rank(Span<Student> in, Student* ranked)
{
    Student me = Fetch(in, threadIdx.x);
    int place = 0;
    for (int i = 0; i < in.count; i++)
    {
        Student other = Fetch(in, i);
        place += other.average > me.average || (other.average == me.average && i < threadIdx.x);
    }
    ranked[place] = me;
}

int main()
{
    const int students = 37, exams = 3;
    unsigned char marks[students * exams], *deviceMarks;
    for (int i = 0; i < students * exams; i++) marks[i] = i * i * 7 % 101;
    Span<Student> list = {nullptr, students};
    Student *deviceRanked, ranked[students];
    cudaMalloc(&deviceMarks, sizeof(marks));
    cudaMalloc(&list.items, sizeof(ranked));
    cudaMalloc(&deviceRanked, sizeof(ranked));
    cudaMemcpy(deviceMarks, marks, sizeof(marks), cudaMemcpyHostToDevice);
    Assess<<<3, 16>>>(MarkSheet{"GPU1", students, exams, deviceMarks, 65.0}, list);
    Rank<<<1, students>>>(list, deviceRanked);
    cudaMemcpy(ranked, deviceRanked, sizeof(ranked), cudaMemcpyDeviceToHost);
    printf("a record has %zu bytes\n", sizeof(Student));
    for (int i = 0; i < students; i += 6)
        printf("%2d. %d %6.2f %c%s\n", i + 1, ranked[i].id, ranked[i].average, (char)ranked[i].grade, ranked[i].repeating ? " repeats" : "");
    cudaFree(deviceMarks);
    cudaFree(list.items);
    cudaFree(deviceRanked);
}
