#!/bin/bash
# What the rest of a system sees of the driver: its exports, and vulkaninfo's report.
set -euo pipefail
export VK_DRIVER_FILES=$LANEWISE_BUILD/lanewise_icd.json

diff <(nm -D --defined-only -j "$LANEWISE_BUILD/libvulkan_lanewise.so" | LC_ALL=C sort) - <<'NAMES'
vkGetInstanceProcAddr
vk_icdGetInstanceProcAddr
vk_icdGetPhysicalDeviceProcAddr
vk_icdNegotiateLoaderICDInterfaceVersion
NAMES

report=$(env -u DISPLAY -u WAYLAND_DISPLAY vulkaninfo --show-formats 2>&1)
grep -q 'deviceType *= PHYSICAL_DEVICE_TYPE_CPU' <<<"$report"
grep -q 'queueFlags *= QUEUE_COMPUTE | QUEUE_TRANSFER$' <<<"$report"
if grep -E 'lanewise:|ERROR|WARNING' <<<"$report"; then
    exit 1
fi
