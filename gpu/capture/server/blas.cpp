#include "gpu/capture/server/blas.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "gpu/base/text.h"
#include "gpu/capture/server/blas_arithmetic.h"
#include "gpu/capture/server/host_memory.h"
#include "gpu/capture/server/unwritten_check.h"
#include "gpu/record/patched_store.h"

namespace gridlens::capture {
namespace {

/// The call cannot use one of its operands, and has its finding.
struct BadOperand {};

u64 rows_of(const BlasMatrix& matrix) { return matrix.transposed ? matrix.columns : matrix.rows; }
u64 columns_of(const BlasMatrix& matrix) { return matrix.transposed ? matrix.rows : matrix.columns; }
u64 row_distance(const BlasMatrix& matrix) { return static_cast<u64>(std::abs(i64{matrix.row_step})); }
bool is_vector(const BlasMatrix& matrix) { return matrix.name >= 'a'; }

/// The elements from the first to the last, with the gaps. A size past any allocation's is cut short.
u64 spanned_elements(const BlasMatrix& matrix, u64 batches) {
    const auto part = [](u64 count, u64 step) { return std::min(saturating_mul(count - 1, step), u64{1} << 56); };
    return 1 + part(matrix.rows, row_distance(matrix)) + part(matrix.columns, matrix.column_step) +
           part(batches, static_cast<u64>(matrix.batch_step));
}

std::string layout_text(const BlasMatrix& matrix, std::string_view role, u64 batches) {
    if (is_vector(matrix)) {
        return fmt::format("It takes {} as {} of {} each, with an increment of {}.", role,
                           counted(matrix.rows, "element"), counted(bytes_of(matrix.type), "byte"), matrix.row_step);
    }
    return fmt::format("cuBLAS stores a matrix by columns. It takes {} as {} of {}, with a leading dimension of {}{}.",
                       role, counted(matrix.columns, "column"), counted(matrix.rows, "element"),
                       grouped(matrix.column_step),
                       batches > 1 ? fmt::format(", in each of {} batches", grouped(batches)) : "");
}

/// A matrix in an allocation, and a copy of the bytes that it spans.
struct Operand {
    BlasMatrix matrix;
    u64 batches = 1;
    Allocation* allocation = nullptr;  ///< null if the call uses none of it
    u64 first = 0;                     ///< the allocation's byte at which `bytes` start
    std::vector<std::byte> bytes;
    ByteSet used;         ///< of the allocation
    bool all_set = true;  ///< of the bytes that it uses

    u64 size() const { return bytes_of(matrix.type); }

    /// Where in `bytes` an element is. Its row and column are those after the transposition.
    u64 place(u64 batch, u64 row, u64 column) const {
        if (matrix.transposed) std::swap(row, column);
        if (matrix.row_step < 0) row = matrix.rows - 1 - row;
        return size() *
               (batch * static_cast<u64>(matrix.batch_step) + column * matrix.column_step + row * row_distance(matrix));
    }
    double value(u64 place) const { return blas_value(matrix.type, &bytes[place]); }
    bool is_unset(u64 place) const { return !all_set && !allocation->set->has_all(first + place, size()); }

    void find_used_bytes(Control& control) {
        used = ByteSet(allocation->bytes, false);
        const u64 run = row_distance(matrix) == 1 ? matrix.rows : 1;
        for (u64 batch = 0; batch < (matrix.batch_step == 0 ? 1 : batches); ++batch) {
            control.throw_if_cancelled();
            for (u64 column = 0; column < matrix.columns; ++column) {
                const u64 start = batch * static_cast<u64>(matrix.batch_step) + column * matrix.column_step;
                for (u64 row = 0; row < matrix.rows; row += run)
                    used.add(first + size() * (start + row * row_distance(matrix)), size() * run);
            }
        }
    }
};

/// One batch of an operand as doubles, line after line. A line is a row or a column.
struct Lines {
    std::vector<double> values;
    std::vector<bool> has_unset;  ///< for each line
};

Lines lines_of(const Operand& operand, u64 batch, bool by_rows) {
    const u64 rows = rows_of(operand.matrix), columns = columns_of(operand.matrix);
    const u64 count = by_rows ? rows : columns, length = by_rows ? columns : rows;
    Lines lines = {std::vector<double>(count * length), std::vector<bool>(count)};
    for (u64 line = 0; line < count; ++line) {
        for (u64 at = 0; at < length; ++at) {
            const u64 place = by_rows ? operand.place(batch, line, at) : operand.place(batch, at, line);
            lines.values[line * length + at] = operand.value(place);
            if (operand.is_unset(place)) lines.has_unset[line] = true;
        }
    }
    return lines;
}

/// One call's work.
class Computation {
public:
    Computation(const Blas& blas, const ComputeBlas& ask) : blas_(blas), ask_(ask) {}

    Values run() {
        alpha_ = factor(ask_.alpha, "alpha");
        beta_ = factor(ask_.beta, "beta");
        if (alpha_ != 0) {
            a_ = input(ask_.a);
            b_ = input(ask_.b);
        }
        if (beta_ != 0) addend_ = input(ask_.addend);
        result_ = ask_.for_host ? Operand{.matrix = ask_.result, .bytes = std::vector<std::byte>(sizeof(u64))}
                                : located(ask_.result, role_of(ask_.result), ask_.batches, true);
        unset_results_ = ByteSet(ask_.for_host ? sizeof(u64) : result_.allocation->bytes, false);
        for (u64 batch = 0; batch < ask_.batches; ++batch) compute(batch);
        // The inputs' explanations are taken before the result, which may be one of them, loses its own.
        const std::vector<UnsetValues::Explanation> causes = unset_causes();
        for (const Operand* operand : {&a_, &b_, &addend_}) note_use(*operand, false);
        if (ask_.for_host) {
            std::ranges::for_each(causes, [this](const auto& cause) { blas_.unset.report_stored_value(cause); });
            Values values{};
            std::memcpy(values.data(), result_.bytes.data(), sizeof(u64));
            return values;
        }
        store(causes);
        return {};
    }

private:
    static std::string role_of(const BlasMatrix& matrix) {
        return matrix.name == 'r' ? "its result" : fmt::format("its {}", matrix.name);
    }

    /// On a GPU, the library's kernel faults, and later calls fail.
    [[noreturn]] void refuse_pointer(std::string_view role, std::string_view fault, std::string_view advice) const {
        blas_.device.failure = CudaError::IllegalAddress;
        blas_.findings.add_api_error(fmt::format("{} is given {}", blas_.calls.current.function, fault),
                                     fmt::format("{} is given {} as {}.{}", blas_.calls.text(), fault, role, advice));
        throw BadOperand();
    }

    Operand located(const BlasMatrix& matrix, const std::string& role, u64 batches, bool writes) {
        Operand operand = {matrix, batches};
        if (matrix.name == 0 || matrix.rows == 0 || matrix.columns == 0) return operand;
        Allocation* const allocation = blas_.allocations.aimed_at(matrix.address);
        if (matrix.address == 0 && blas_.allocations.one_has_failed) throw BadOperand();
        if (matrix.address == 0) refuse_pointer(role, "a null pointer", "");
        if (allocation == nullptr) {
            refuse_pointer(role, "a host pointer",
                           matrix.name == 'r' ? " In CUBLAS_POINTER_MODE_DEVICE, that must be on the device."
                                              : " cuBLAS computes on the device, so copy the data there first.");
        }
        const std::string name = allocation->quoted_name();
        if (allocation->freed)
            refuse_pointer(role, "freed memory", fmt::format(" {} was freed{}.", name, allocation->freed_on_line()));
        operand.allocation = allocation;
        operand.first = matrix.address - allocation->address;
        const u64 elements = spanned_elements(matrix, batches);
        const u64 room = allocation->holds(matrix.address) ? (allocation->bytes - operand.first) / operand.size() : 0;
        if (elements > room) {
            findings::Finding found = {
                .kind = FindingKind::OutOfBounds,
                .elements = elements - room,
                .title = fmt::format("{} reaches outside {}", blas_.calls.current.function, name),
                .message = fmt::format("{} {} {} of {} as {}, but that has {}{}.", blas_.calls.text(),
                                       writes ? "writes" : "reads", counted(elements, "element"), name, role,
                                       grouped(room), operand.first != 0 ? " from there on" : "")};
            set_cause(found, layout_text(matrix, role, batches));
            blas_.findings.add_host_fault(std::move(found), allocation);
            throw BadOperand();
        }
        // Each operand is held as it is, and one batch of it as doubles.
        held_bytes_ +=
            elements * operand.size() + std::min(u64{matrix.rows} * matrix.columns, u64{1} << 56) * sizeof(double);
        blas_.child.check_memory(blas_.allocations.filled_bytes() + held_bytes_);
        operand.bytes.resize(elements * operand.size());
        find_unseen_writes(blas_.child, *allocation, operand.first, operand.bytes.size());
        fetch(blas_.child, *allocation);
        allocation->contents->read(operand.first, operand.bytes);
        operand.find_used_bytes(blas_.child.control());
        operand.all_set = operand.used.without(*allocation->set).empty();
        return operand;
    }

    Operand input(const BlasMatrix& matrix) { return located(matrix, role_of(matrix), ask_.batches, false); }

    double factor(const BlasFactor& given, const std::string& name) {
        if (given.address == 0) return blas_value(given.type, std::as_bytes(std::span(&given.bits, 1)).data());
        Operand operand = located({given.address, 1, 1, 1, 0, 0, given.type, 'r'}, name, 1, false);
        note_use(operand, false);
        const double value = operand.value(0);
        if (!operand.all_set) unset_factors_.emplace_back(std::move(operand), name);
        return value;
    }

    void compute(u64 batch) {
        blas_.child.control().throw_if_cancelled();
        const u64 rows = ask_.result.rows, columns = ask_.result.columns;
        const bool multiplies = b_.allocation != nullptr;
        std::vector<double> sums(rows * columns);
        Lines left, right;
        if (multiplies) {
            left = lines_of(a_, batch, true);
            right = lines_of(b_, batch, false);
            if (ask_.norm == ComputeBlas::Norm::Absolute)
                std::ranges::transform(right.values, right.values.begin(), [](double x) { return x < 0 ? -1 : 1; });
            add_product(sums, alpha_, left.values, right.values, columns_of(ask_.a), blas_.child.control());
        }
        for (u64 column = 0; column < columns; ++column) {
            for (u64 row = 0; row < rows; ++row) {
                double sum = sums[column * rows + row];
                bool unset =
                    !unset_factors_.empty() || (multiplies && (left.has_unset[row] || right.has_unset[column]));
                const auto add = [&](const Operand& term, double factor) {
                    const u64 place = term.place(batch, row, column);
                    sum += factor * term.value(place);
                    unset |= term.is_unset(place);
                };
                if (!multiplies && a_.allocation != nullptr) add(a_, alpha_);
                if (addend_.allocation != nullptr) add(addend_, beta_);
                if (ask_.norm == ComputeBlas::Norm::Euclidean) sum = std::sqrt(sum);
                const u64 place = result_.place(batch, row, column);
                store_blas_value(ask_.result.type, sum, &result_.bytes[place]);
                if (unset) unset_results_.add(result_.first + place, result_.size());
            }
        }
    }

    /// Adds what to report if the host gets a result that was computed from the operand's unset elements.
    void add_causes(const Operand& operand, std::string_view role,
                    std::vector<UnsetValues::Explanation>& causes) const {
        if (operand.all_set) return;
        const Allocation& allocation = *operand.allocation;
        const std::size_t before = causes.size();
        if (allocation.unset)
            std::ranges::copy(allocation.unset->faults_in(operand.first, operand.bytes.size()),
                              std::back_inserter(causes));
        if (causes.size() != before) return;
        const std::vector<ByteRun> gaps = operand.used.without(*allocation.set);
        u64 bytes = 0;
        for (const ByteRun& gap : gaps) bytes += gap.end - gap.first;
        const u64 elements = ceil_div(bytes, operand.size());
        findings::Finding found = {
            .kind = FindingKind::UninitializedRead,
            .space = MemorySpace::Global,
            .array = allocation.name(),
            .elements = elements,
            .title =
                fmt::format("{} reads unset elements of {}", blas_.calls.current.function, allocation.quoted_name()),
            .message = fmt::format("{} takes {} as {}, but nothing has set {} of it. The host gets a result that is "
                                   "computed from such an element.",
                                   blas_.calls.text(), allocation.quoted_name(), role, counted(elements, "element"))};
        if (&operand == &addend_ && ask_.b.name != 0)
            set_cause(found,
                      "beta is not 0, so the call adds to what is already there. Pass a beta of 0, or set it first.");
        causes.push_back(blas_.unset.explanation_for(std::move(found), allocation.bytes / operand.size(),
                                                     gaps.at(0).first / operand.size()));
    }

    std::vector<UnsetValues::Explanation> unset_causes() const {
        std::vector<UnsetValues::Explanation> causes;
        for (const Operand* operand : {&a_, &b_, &addend_}) add_causes(*operand, role_of(operand->matrix), causes);
        for (const auto& [operand, name] : unset_factors_) add_causes(operand, name, causes);
        return causes;
    }

    void note_use(const Operand& operand, bool writes) const {
        if (operand.allocation == nullptr) return;
        TimelineLog& timeline = blas_.timeline;
        const u32 array = timeline.array_of(*operand.allocation);
        timeline.entry.amount += operand.used.count();
        model::host::add_uses(timeline.entry.uses, operand.used, {.array = array, .writes = writes});
        timeline.footprint.accesses.push_back({array, operand.used.runs(), writes});
        if (writes) return;
        blas_.notes.note_read(*operand.allocation);
        operand.used.for_each_run([&](u64 first, u64 bytes) { note_copy_out(*operand.allocation, first, bytes); });
    }

    void store(std::span<const UnsetValues::Explanation> causes) const {
        Allocation& allocation = *result_.allocation;
        std::shared_ptr<const Store> contents = allocation.contents;
        overwrite(contents, result_.first, result_.bytes, result_.bytes.size());
        put_back(blas_.child, allocation, contents);
        if (!allocation.on_host()) blas_.allocations.fill(allocation, result_.bytes.size());
        result_.used.for_each_run([&](u64 first, u64 bytes) { mark_set(allocation, first, bytes); });
        for (const UnsetValues::Explanation& cause : causes) mark_unset(allocation, {unset_results_, cause});
        note_host_share(allocation, result_.used.runs());
        note_use(result_, true);
        allocation.byte_fill.reset();
        allocation.unread.reset();
        blas_.calls.current.address = allocation.address;
        blas_.calls.current.what += " into " + allocation.name();
    }

    const Blas& blas_;
    const ComputeBlas& ask_;
    double alpha_ = 0, beta_ = 0;
    Operand a_, b_, addend_, result_;
    std::vector<std::pair<Operand, std::string>> unset_factors_;
    ByteSet unset_results_;
    u64 held_bytes_ = 0;
};

/// The request comes from the program's memory, so nothing in it is trusted.
void check_request(const ComputeBlas& ask) {
    const bool multiplies = ask.b.name != 0;
    for (const BlasType type : {ask.a.type, ask.b.type, ask.addend.type, ask.result.type, ask.alpha.type}) {
        if (type >= BlasType::Other) throw Unsupported("Gridlens does not support cuBLAS with this type of number.");
    }
    for (const BlasMatrix* matrix : {&ask.a, &ask.b, &ask.addend, &ask.result}) {
        if (matrix->batch_step < 0) throw Unsupported("Gridlens does not support a negative stride between batches.");
    }
    const u64 rows = ask.result.rows, columns = ask.result.columns;
    const bool fits = rows_of(ask.a) == rows && columns_of(multiplies ? ask.b : ask.a) == columns &&
                      (!multiplies || columns_of(ask.a) == rows_of(ask.b)) && rows_of(ask.addend) == rows &&
                      columns_of(ask.addend) == columns;
    const bool has_result = rows * columns != 0 && ask.batches != 0 && ask.result.name != 0 && !ask.result.transposed;
    if (!fits || !has_result || ask.a.name == 0 || (ask.for_host && saturating_mul(rows * columns, ask.batches) != 1))
        throw Unsupported("The program has overwritten the runtime's memory.");
}

std::string sizes_text(const ComputeBlas& ask) {
    const auto size = [](const BlasMatrix& matrix) {
        return is_vector(matrix) ? counted(matrix.rows, "element")
                                 : fmt::format("{} × {}", grouped(rows_of(matrix)), grouped(columns_of(matrix)));
    };
    return ask.b.name == 0 ? size(ask.result) : size(ask.a) + " times " + size(ask.b);
}

template <std::size_t size>
std::string text_in(const std::array<char, size>& text) {
    return {text.begin(), std::ranges::find(text, '\0')};
}

void excuse_result(Allocations& allocations, u64 address) {
    if (Allocation* const allocation = allocations.aimed_at(address)) excuse(*allocation);
}

}  // namespace

Values Blas::serve(const ComputeBlas& ask) const {
    check_request(ask);
    calls.current.what = sizes_text(ask);
    std::optional<Values> done;
    try {
        done = Computation(*this, ask).run();
    } catch (const BadOperand&) {
        excuse_result(allocations, ask.result.address);
    }
    const u64 sums = saturating_mul(u64{ask.result.rows} * ask.result.columns, ask.batches);
    // A call that was stopped at a bad operand has used nothing, whatever its sizes say.
    const u64 operations = done ? saturating_mul(sums, ask.b.name != 0 ? 2 * columns_of(ask.a) : 2) : 0;
    timeline.entry.work = model::library_work(operations, timeline.entry.amount, ask.a.type == BlasType::Double);
    return done.value_or(Values{});
}

Values Blas::serve(const FailBlas& ask) const {
    calls.current.error = text_in(ask.status);
    findings.add_failure(text_in(ask.reason));
    excuse_result(allocations, ask.result);
    return {};
}

}  // namespace gridlens::capture
