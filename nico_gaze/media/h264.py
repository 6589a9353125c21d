"""Finds lost pictures in an H.264 stream. FFmpeg hides such a loss, and smears all up to the next key frame.

The names are those of ITU-T H.264, sections 7.3.2.1.1 and 7.3.3.
"""

SLICE, IDR_SLICE, SEQUENCE_PARAMETERS = 1, 5, 7
HIGH_PROFILES = {44, 83, 86, 100, 110, 118, 122, 128, 134, 135, 138, 139, 244}


class _Bits:
    """Reads on after a NAL unit's first byte. Past its end, `int` or `index` raises ValueError."""

    def __init__(self, unit: bytes) -> None:
        self._left = "".join(f"{byte:08b}" for byte in unit[1:].replace(b"\0\0\3", b"\0\0"))

    def fixed(self, count: int) -> int:
        taken, self._left = self._left[:count], self._left[count:]
        return int(taken, 2)

    def unsigned(self) -> int:
        """An exponential Golomb code."""
        return self.fixed(2 * self._left.index("1") + 1) - 1

    def signed(self) -> int:
        code = self.unsigned()
        return (code + 1) // 2 if code % 2 else -code // 2


def _skip_scaling_list(bits: _Bits, size: int) -> None:
    scale = 8
    for _ in range(size):
        scale = (scale + bits.signed()) % 256
        if scale == 0:
            return


def _frame_num_width(parameters: bytes) -> int:
    bits = _Bits(parameters[:1000])
    profile = bits.fixed(8)
    bits.fixed(16)  # constraint flags, level_idc
    bits.unsigned()  # seq_parameter_set_id
    if profile in HIGH_PROFILES:
        is_444 = bits.unsigned() == 3
        if is_444:
            bits.fixed(1)  # separate_colour_plane_flag
        bits.unsigned()  # bit_depth_luma_minus8
        bits.unsigned()  # bit_depth_chroma_minus8
        bits.fixed(1)  # qpprime_y_zero_transform_bypass_flag
        if bits.fixed(1):  # seq_scaling_matrix_present_flag
            for number in range(12 if is_444 else 8):
                if bits.fixed(1):
                    _skip_scaling_list(bits, 16 if number < 6 else 64)
    return min(bits.unsigned(), 12) + 4


class FrameNumbers:
    """Each picture that others build on has a `frame_num` one above the last such picture's."""

    def __init__(self) -> None:
        self._width = 0  # in bits
        self._last: int | None = None

    def follows_on(self, unit: bytes) -> bool:
        """False if a picture before this NAL unit is missing, or if the unit is cut short."""
        kind, is_reference = unit[0] & 0x1F, bool(unit[0] & 0x60)
        try:
            if kind == SEQUENCE_PARAMETERS:
                self._width = _frame_num_width(unit)
            if kind not in (SLICE, IDR_SLICE) or not self._width:
                return True
            bits = _Bits(unit[:20])
            for _ in ("first_mb_in_slice", "slice_type", "pic_parameter_set_id"):
                bits.unsigned()
            number = bits.fixed(self._width)
        except ValueError:
            return False
        last = self._last
        if is_reference:
            self._last = number
        return kind == IDR_SLICE or last is None or (number - last) % 2**self._width <= 1
