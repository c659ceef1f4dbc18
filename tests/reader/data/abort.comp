#version 460
// Built by build.sh.
#extension GL_EXT_abort : require

layout(binding = 0) buffer Data { uint count; float weight; uint after; };

void main()
{
    if (count > 3)
        abortEXT("count %u is too high for %.1f", count, weight);
    after = 1;
}
