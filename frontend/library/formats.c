/* The table of pixel formats. A format needs nothing but its row. */
#include "frontend/library/formats.h"

#include <stdlib.h>
#include <string.h>

#define FIRST(count, r, g, b, a) {r, (count) > 1 ? (g) : 0, (count) > 2 ? (b) : 0, (count) > 3 ? (a) : 0}
/* Components of one size, from red on. */
#define PLAIN(number, name, numeric, channels, bits)                                                         \
    {number,                                                                                                 \
     #name,                                                                                                  \
     (channels) * (bits) / 8,                                                                                \
     channels,                                                                                               \
     LW_##numeric,                                                                                           \
     FIRST(channels, bits, bits, bits, bits),                                                                \
     FIRST(channels, 0, bits, 2 * (bits), 3 * (bits)),                                                       \
     false}
#define DEPTH(number, name, numeric, bytes, bits) {number, #name, bytes, 1, LW_##numeric, {bits}, {0}, true}

const lw_format_info lw_formats[] = {
    {1, "R4G4_UNORM_PACK8", 1, 2, LW_UNORM, {4, 4}, {4, 0}, false},
    {2, "R4G4B4A4_UNORM_PACK16", 2, 4, LW_UNORM, {4, 4, 4, 4}, {12, 8, 4, 0}, false},
    {3, "B4G4R4A4_UNORM_PACK16", 2, 4, LW_UNORM, {4, 4, 4, 4}, {4, 8, 12, 0}, false},
    {4, "R5G6B5_UNORM_PACK16", 2, 3, LW_UNORM, {5, 6, 5}, {11, 5, 0}, false},
    {5, "B5G6R5_UNORM_PACK16", 2, 3, LW_UNORM, {5, 6, 5}, {0, 5, 11}, false},
    {6, "R5G5B5A1_UNORM_PACK16", 2, 4, LW_UNORM, {5, 5, 5, 1}, {11, 6, 1, 0}, false},
    {7, "B5G5R5A1_UNORM_PACK16", 2, 4, LW_UNORM, {5, 5, 5, 1}, {1, 6, 11, 0}, false},
    {8, "A1R5G5B5_UNORM_PACK16", 2, 4, LW_UNORM, {5, 5, 5, 1}, {10, 5, 0, 15}, false},
    PLAIN(9, R8_UNORM, UNORM, 1, 8),
    PLAIN(10, R8_SNORM, SNORM, 1, 8),
    PLAIN(13, R8_UINT, UINT, 1, 8),
    PLAIN(14, R8_SINT, SINT, 1, 8),
    PLAIN(15, R8_SRGB, SRGB, 1, 8),
    PLAIN(16, R8G8_UNORM, UNORM, 2, 8),
    PLAIN(17, R8G8_SNORM, SNORM, 2, 8),
    PLAIN(20, R8G8_UINT, UINT, 2, 8),
    PLAIN(21, R8G8_SINT, SINT, 2, 8),
    PLAIN(22, R8G8_SRGB, SRGB, 2, 8),
    PLAIN(23, R8G8B8_UNORM, UNORM, 3, 8),
    PLAIN(24, R8G8B8_SNORM, SNORM, 3, 8),
    PLAIN(27, R8G8B8_UINT, UINT, 3, 8),
    PLAIN(28, R8G8B8_SINT, SINT, 3, 8),
    PLAIN(29, R8G8B8_SRGB, SRGB, 3, 8),
    PLAIN(37, R8G8B8A8_UNORM, UNORM, 4, 8),
    PLAIN(38, R8G8B8A8_SNORM, SNORM, 4, 8),
    PLAIN(41, R8G8B8A8_UINT, UINT, 4, 8),
    PLAIN(42, R8G8B8A8_SINT, SINT, 4, 8),
    PLAIN(43, R8G8B8A8_SRGB, SRGB, 4, 8),
    {44, "B8G8R8A8_UNORM", 4, 4, LW_UNORM, {8, 8, 8, 8}, {16, 8, 0, 24}, false},
    {45, "B8G8R8A8_SNORM", 4, 4, LW_SNORM, {8, 8, 8, 8}, {16, 8, 0, 24}, false},
    {48, "B8G8R8A8_UINT", 4, 4, LW_UINT, {8, 8, 8, 8}, {16, 8, 0, 24}, false},
    {49, "B8G8R8A8_SINT", 4, 4, LW_SINT, {8, 8, 8, 8}, {16, 8, 0, 24}, false},
    {50, "B8G8R8A8_SRGB", 4, 4, LW_SRGB, {8, 8, 8, 8}, {16, 8, 0, 24}, false},
    PLAIN(51, A8B8G8R8_UNORM_PACK32, UNORM, 4, 8),
    PLAIN(52, A8B8G8R8_SNORM_PACK32, SNORM, 4, 8),
    PLAIN(55, A8B8G8R8_UINT_PACK32, UINT, 4, 8),
    PLAIN(56, A8B8G8R8_SINT_PACK32, SINT, 4, 8),
    PLAIN(57, A8B8G8R8_SRGB_PACK32, SRGB, 4, 8),
    {58, "A2R10G10B10_UNORM_PACK32", 4, 4, LW_UNORM, {10, 10, 10, 2}, {20, 10, 0, 30}, false},
    {62, "A2R10G10B10_UINT_PACK32", 4, 4, LW_UINT, {10, 10, 10, 2}, {20, 10, 0, 30}, false},
    {64, "A2B10G10R10_UNORM_PACK32", 4, 4, LW_UNORM, {10, 10, 10, 2}, {0, 10, 20, 30}, false},
    {68, "A2B10G10R10_UINT_PACK32", 4, 4, LW_UINT, {10, 10, 10, 2}, {0, 10, 20, 30}, false},
    PLAIN(70, R16_UNORM, UNORM, 1, 16),
    PLAIN(71, R16_SNORM, SNORM, 1, 16),
    PLAIN(74, R16_UINT, UINT, 1, 16),
    PLAIN(75, R16_SINT, SINT, 1, 16),
    PLAIN(76, R16_SFLOAT, SFLOAT, 1, 16),
    PLAIN(77, R16G16_UNORM, UNORM, 2, 16),
    PLAIN(78, R16G16_SNORM, SNORM, 2, 16),
    PLAIN(81, R16G16_UINT, UINT, 2, 16),
    PLAIN(82, R16G16_SINT, SINT, 2, 16),
    PLAIN(83, R16G16_SFLOAT, SFLOAT, 2, 16),
    PLAIN(84, R16G16B16_UNORM, UNORM, 3, 16),
    PLAIN(85, R16G16B16_SNORM, SNORM, 3, 16),
    PLAIN(88, R16G16B16_UINT, UINT, 3, 16),
    PLAIN(89, R16G16B16_SINT, SINT, 3, 16),
    PLAIN(90, R16G16B16_SFLOAT, SFLOAT, 3, 16),
    PLAIN(91, R16G16B16A16_UNORM, UNORM, 4, 16),
    PLAIN(92, R16G16B16A16_SNORM, SNORM, 4, 16),
    PLAIN(95, R16G16B16A16_UINT, UINT, 4, 16),
    PLAIN(96, R16G16B16A16_SINT, SINT, 4, 16),
    PLAIN(97, R16G16B16A16_SFLOAT, SFLOAT, 4, 16),
    PLAIN(98, R32_UINT, UINT, 1, 32),
    PLAIN(99, R32_SINT, SINT, 1, 32),
    PLAIN(100, R32_SFLOAT, SFLOAT, 1, 32),
    PLAIN(101, R32G32_UINT, UINT, 2, 32),
    PLAIN(102, R32G32_SINT, SINT, 2, 32),
    PLAIN(103, R32G32_SFLOAT, SFLOAT, 2, 32),
    PLAIN(104, R32G32B32_UINT, UINT, 3, 32),
    PLAIN(105, R32G32B32_SINT, SINT, 3, 32),
    PLAIN(106, R32G32B32_SFLOAT, SFLOAT, 3, 32),
    PLAIN(107, R32G32B32A32_UINT, UINT, 4, 32),
    PLAIN(108, R32G32B32A32_SINT, SINT, 4, 32),
    PLAIN(109, R32G32B32A32_SFLOAT, SFLOAT, 4, 32),
    PLAIN(110, R64_UINT, UINT, 1, 64),
    PLAIN(111, R64_SINT, SINT, 1, 64),
    {122, "B10G11R11_UFLOAT_PACK32", 4, 3, LW_UFLOAT, {11, 11, 10}, {0, 11, 22}, false},
    {123, "E5B9G9R9_UFLOAT_PACK32", 4, 3, LW_UFLOAT, {9, 9, 9}, {0, 9, 18}, false},
    DEPTH(124, D16_UNORM, UNORM, 2, 16),
    DEPTH(126, D32_SFLOAT, SFLOAT, 4, 32),
    {1000340000, "A4R4G4B4_UNORM_PACK16", 2, 4, LW_UNORM, {4, 4, 4, 4}, {8, 4, 0, 12}, false},
    {1000340001, "A4B4G4R4_UNORM_PACK16", 2, 4, LW_UNORM, {4, 4, 4, 4}, {0, 4, 8, 12}, false},
};

const unsigned lw_format_count = LW_COUNT(lw_formats);
static_assert(LW_COUNT(lw_formats) <= LW_MAX_FORMATS, "lw_image_key has a bit for each format");

static int compare_number(const void *key, const void *row)
{
    lw_format wanted = *(const lw_format *)key;
    lw_format found = ((const lw_format_info *)row)->format;
    return (wanted > found) - (wanted < found);
}

const lw_format_info *lw_format_describe(lw_format format)
{
    return bsearch(&format, lw_formats, lw_format_count, sizeof *lw_formats, compare_number);
}

const lw_format_info *lw_format_named(const char *name)
{
    for (unsigned row = 0; name && row < lw_format_count; row++)
        if (strcmp(lw_formats[row].name, name) == 0)
            return &lw_formats[row];
    return nullptr;
}
