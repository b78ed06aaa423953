#include "arrays.hpp"

#include <fmt/format.h>

#include <bit>
#include <functional>
#include <numeric>

#include "bindings.hpp"

namespace brood::python {
namespace {

using Code = nb::dlpack::dtype_code;

Number number_of(nb::dlpack::dtype type) {
  const auto code = static_cast<Code>(type.code);
  if (type.lanes == 1 && std::has_single_bit(type.bits) && type.bits >= 8 && type.bits <= 64) {
    const int size = std::countr_zero(type.bits) - 3;
    if (code == Code::Int) return static_cast<Number>(static_cast<int>(Number::i8) + size);
    if (code == Code::UInt || code == Code::Bool)
      return static_cast<Number>(static_cast<int>(Number::u8) + size);
    if (code == Code::Bfloat && type.bits == 16) return Number::bf16;
    if (code == Code::Float && type.bits == 16) return Number::f16;
    if (code == Code::Float && type.bits > 16) return type.bits == 32 ? Number::f32 : Number::f64;
  }
  throw InputError("an array must hold real numbers, of 8 to 64 bits");
}

int ordinal_of(Context& context) { return std::stoi(context.device().substr(5)); }

template <class T>
bool is_plain(const AnyArray& array, const Strided& view) {
  constexpr std::int64_t kBytes = sizeof(T);
  constexpr std::size_t kAlignment = 16;  // Kernels load several numbers at once.
  return array.dtype() == nb::dtype<T>() &&
         reinterpret_cast<std::uintptr_t>(view.data) % kAlignment == 0 &&
         (view.columns == 1 || view.strides[1] == kBytes) &&
         (view.rows == 1 || view.strides[0] == kBytes * static_cast<std::int64_t>(view.columns));
}

nb::tuple shape_of(const DeviceArray& array) { return nb::tuple(nb::cast(array.shape)); }

std::string type_of(const DeviceArray& array) {
  return fmt::format("<{}{}", static_cast<Code>(array.type.code) == Code::Float ? 'f' : 'u',
                     array.type.bits / 8);
}

/// Brood has waited for the values, so the consumer's stream need not.
nb::object dlpack_of(const nb::handle_t<DeviceArray> self, const nb::kwargs& wishes) {
  const auto& array = nb::cast<const DeviceArray&>(self);
  if (wishes.contains("stream")) nb::del(wishes["stream"]);
  nb::ndarray<nb::array_api> view(array.data, array.shape.size(), array.shape.data(), self, nullptr,
                                  array.type, nb::device::cuda::value,
                                  ordinal_of(array.host->context()));
  return view.cast(nb::rv_policy::reference).attr("__dlpack__")(**wishes);
}

nb::dict cuda_interface_of(const DeviceArray& array) {
  return nb::cast<nb::dict>(nb::handle(reinterpret_cast<PyObject*>(&PyDict_Type))(
      "version"_a = 3, "shape"_a = shape_of(array), "typestr"_a = type_of(array),
      "data"_a = nb::make_tuple(reinterpret_cast<std::uintptr_t>(array.data), false)));
}

nb::object host_copy_of(const DeviceArray& array, const nb::args& /*type*/,
                        const nb::kwargs& /*copy*/) {
  const std::size_t bytes = std::reduce(array.shape.begin(), array.shape.end(),
                                        std::size_t{array.type.bits / 8U}, std::multiplies());
  const std::span from(static_cast<const std::uint8_t*>(array.data), bytes);
  return to_numpy(array.host->work([&] { return download(array.host->context(), from); }), {bytes})
      .attr("view")(type_of(array))
      .attr("reshape")(shape_of(array));
}

}  // namespace

bool on_gpu(const AnyArray& array) {
  return array.device_type() != nb::device::cpu::value &&
         array.device_type() != nb::device::cuda_host::value;
}

Strided strided(const AnyArray& array) {
  detail::require(array.ndim() <= 2, "an array must have at most two dimensions");
  Strided view{static_cast<const std::byte*>(array.data()), number_of(array.dtype()), 1, 1};
  const auto bytes = static_cast<std::int64_t>(array.itemsize());
  for (std::size_t axis = 0; axis < array.ndim(); ++axis) {
    (axis == 0 ? view.rows : view.columns) = array.shape(axis);
    view.strides.at(axis) = array.stride(axis) * bytes;
  }
  return view;
}

template <class T>
std::span<const T> Staging<T>::of(const AnyArray& array) {
  const bool is_cuda = array.device_type() == nb::device::cuda::value ||
                       array.device_type() == nb::device::cuda_managed::value;
  if (on_gpu(array) &&
      (!is_cuda || !context_->on_gpu() || array.device_id() != ordinal_of(*context_))) {
    throw InputError(fmt::format("the array is on GPU {}, and this works on {}", array.device_id(),
                                 context_->device()));
  }
  const Strided view = strided(array);
  const bool is_here = on_gpu(array) == context_->on_gpu();
  if (is_here && is_plain<T>(array, view))
    return {static_cast<const T*>(array.data()), array.size()};

  if (buffer_.size() < array.size()) buffer_ = Buffer<T>(*context_, array.size());
  const std::span<T> values = buffer_.span().first(array.size());
  if (is_here) {
    convert(context_, view, values);
  } else {
    copy(*context_, values, host_values<T>(array));
  }
  return values;
}
template class Staging<float>;
template class Staging<double>;

void bind_arrays(nb::module_& module) {
  nb::class_<DeviceArray>(module, "DeviceArray",
                          "An array in a GPU's memory. from_dlpack() of PyTorch, JAX or CuPy takes "
                          "it in place, and numpy.asarray() copies it to the host.")
      .def_prop_ro("shape", shape_of)
      .def_prop_ro("dtype",
                   [](const DeviceArray& array) {
                     return nb::module_::import_("numpy").attr("dtype")(type_of(array));
                   })
      .def_prop_ro("device",
                   [](const DeviceArray& array) { return array.host->context().device(); })
      .def_prop_ro("__cuda_array_interface__", cuda_interface_of)
      .def("__len__", [](const DeviceArray& array) { return array.shape.front(); })
      .def("__array__", host_copy_of)
      .def("__dlpack__", dlpack_of)
      .def("__dlpack_device__", [](const DeviceArray& array) {
        return std::pair(nb::device::cuda::value, ordinal_of(array.host->context()));
      });
  module.def("host_copy", [](Host& host, const AnyArray& array) {
    const Shape shape(array.shape_ptr(), array.shape_ptr() + array.ndim());
    return to_numpy(host.work([&] {
      return download(host.context(), Staging<double>(host.context()).of(array));
    }),
                    shape);
  });
}

}  // namespace brood::python
