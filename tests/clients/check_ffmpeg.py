"""ffmpeg's Vulkan filters must match its software filters as closely as they do on lavapipe."""

import os
import subprocess
from pathlib import Path

import numpy as np
import numpy.typing as npt
from verdicts import Verdicts

# Square, because transpose_vulkan leaves part of any other frame unwritten.
SOURCE = "testsrc2=size=200x200:rate=5:duration=1"
FILTERS = {
    "hflip_vulkan": "hflip",
    "vflip_vulkan": "vflip",
    "flip_vulkan": "hflip,vflip",
    "transpose_vulkan": "transpose",
    "gblur_vulkan=sigma=2": "gblur=sigma=2:steps=6",
    "avgblur_vulkan=sizeX=3:sizeY=3": "avgblur=sizeX=3:sizeY=3",
    "scale_vulkan=w=300:h=260": "scale=300:260:flags=bilinear",
    "scale_vulkan=w=100:h=100:scaler=nearest": "scale=100:100:flags=neighbor",
    "bwdif_vulkan=mode=send_frame": "bwdif=mode=send_frame",
}
FORMATS = ["rgba", "yuv420p"]
# In levels of 255. Drivers may round a half either way.
SLACK = 0.25


def frames(pixels: str, chain: str, driver: str | None = None) -> npt.NDArray[np.float64]:
    command = ["ffmpeg", "-nostdin", "-v", "error"]
    if driver:
        command += ["-init_hw_device", "vulkan=vk:0", "-filter_hw_device", "vk"]
        chain = f"hwupload,{chain},hwdownload"
    command += [
        "-f",
        "lavfi",
        "-i",
        SOURCE,
        "-vf",
        f"format={pixels},{chain},format={pixels}",
        "-f",
        "rawvideo",
        "-",
    ]
    environment = os.environ | {"VK_DRIVER_FILES": driver or ""}
    output = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout
    return np.frombuffer(output, np.uint8).astype(np.float64)


def main() -> None:
    verdicts = Verdicts("ffmpeg")
    lavapipe = next(Path(os.environ["LANEWISE_CLIENTS"], "lavapipe/share/vulkan/icd.d").glob("lvp_icd*.json"))
    for pixels in FORMATS:
        for vulkan, software in FILTERS.items():
            expected = frames(pixels, software)
            ours, theirs = (
                frames(pixels, vulkan, driver) for driver in (os.environ["VK_DRIVER_FILES"], str(lavapipe))
            )
            our_error, their_error = (np.abs(actual - expected).mean() for actual in (ours, theirs))
            verdicts.add(
                f"{vulkan} on {pixels}",
                our_error <= their_error + SLACK,
                f"mean error {our_error:.2f}, lavapipe's {their_error:.2f}; "
                f"at most {np.abs(ours - theirs).max():.0f} apart",
            )
    verdicts.exit()


if __name__ == "__main__":
    main()
