// Copies one sample of each pixel, as a multisampled target cannot be read back.
layout(binding = 0) uniform usampler2DMS samples;
layout(location = 0) uniform int number;

void main() { seen = texelFetch(samples, ivec2(gl_FragCoord.xy), number); }
