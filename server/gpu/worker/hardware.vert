layout(location = 0) in vec4 clip;
layout(location = 1) in vec3 corner_uv_alpha;
layout(location = 2) in uint corner_id;

out vec2 weights;
out vec3 uv_alpha;
flat out uint id;

void main() {
  gl_Position = vec4(clip.xy, -clip.z, clip.w);
  weights = vec2(gl_VertexID % 3 == 1, gl_VertexID % 3 == 2);
  uv_alpha = corner_uv_alpha;
  id = corner_id;
}
