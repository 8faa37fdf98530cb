// The start of every fragment shader: how a GpuSample is written.
// No shader converts an integer implicitly: drivers disagree on which overload that picks.
layout(location = 0) out uvec4 seen;

// `weights` are those of the triangle's second and third vertex. `codes` are sRGB, from 0 to 255.
uvec4 Sample(uint id, bool positive_area, vec2 weights, vec3 codes) {
  uvec3 quarters = uvec3(round(codes * 4.0));
  return uvec4(id | uint(positive_area) << 31, floatBitsToUint(weights),
               quarters.r | quarters.g << 10 | quarters.b << 20);
}

vec3 EncodeSrgb(vec3 light) {
  return 255.0 * mix(1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, 12.92 * light,
                     lessThan(light, vec3(0.0031308)));
}
