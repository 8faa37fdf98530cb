// A rasterizer, by hand. It runs once for each sample, and tries the triangles near it in drawing
// order. Positions are whole numbers of 1/256 pixel, held in doubles so that products are exact.

const int kTopLeft = 0, kBottomLeft = 1, kInclusive = 2;  // FillRule
const int kRepeat = 0, kClamp = 1;                        // Wrap
const int kNoMips = 0, kNearestMip = 1;                   // MipFilter

layout(location = 0) uniform ivec2 image_size;
layout(location = 1) uniform ivec2 window_corner;
layout(location = 2) uniform ivec2 cells;          // the side of one, and how many make a row
layout(location = 3) uniform ivec2 sample_offset;  // within the pixel
layout(location = 4) uniform bool supersampled;    // else the pixel's centre is what is shaded
layout(location = 5) uniform bool near_clip;
layout(location = 6) uniform int subpixel_bits;
layout(location = 7) uniform int fill_rule;
layout(location = 8) uniform bool depth_test;
layout(location = 9) uniform bool perspective_correct;
layout(location = 10) uniform bool decode_magnified;

struct Corner { vec4 clip; vec2 uv; float alpha; uint id; };
struct Material { int culled_sign; float cutoff; int image, wrap_u, wrap_v, magnify, minify, mip; };
struct Triangle { Corner a, b, c; Material material; };
layout(std430, binding = 0) readonly buffer Triangles { Triangle triangles[]; };
// Where each cell's list starts, and then the lists.
layout(std430, binding = 1) readonly buffer Lists { int lists[]; };
// For each image: width, height, levels, where each level starts, and the texels.
layout(std430, binding = 2) readonly buffer Images { int images[]; };

struct Vertex { vec4 clip; vec2 weights; };  // of the triangle's corners b and c
struct Point { dvec2 at; float depth, inverse_w; vec2 weights; };
struct Piece { Point a, b, c; };

// Near-plane clipping. The near plane is z = -w, and the far one z = 0.
float PastNear(Vertex v) { return v.clip.z + v.clip.w; }
bool Kept(Vertex v) { return PastNear(v) >= 0.0; }

Vertex Crossing(Vertex inside, Vertex outside) {
  float t = PastNear(inside) / (PastNear(inside) - PastNear(outside));
  return Vertex(mix(inside.clip, outside.clip, t), mix(inside.weights, outside.weights, t));
}

// Leaves a polygon of 0, 3 or 4 vertices, and returns that number.
int Clip(inout Vertex a, inout Vertex b, inout Vertex c, out Vertex d) {
  d = c;
  int kept = int(Kept(a)) + int(Kept(b)) + int(Kept(c));
  if (!near_clip || kept == 3) return 3;
  if (kept == 0) return 0;
  bool turned = !Kept(a) || Kept(c);
  for (int turns = 0; turns < 2; ++turns) {  // until a is kept and c is not
    if (!Kept(a) || Kept(c)) { Vertex first = a; a = b; b = c; c = first; }
  }
  d = Crossing(a, c);
  if (kept == 1) b = Crossing(a, b);
  c = kept == 1 ? d : Crossing(b, c);
  // Without perspective correction the diagonal shows, so take the one that the CPU does.
  if (kept == 2 && turned) { Vertex first = a; a = b; b = c; c = d; d = first; }
  return kept + 2;
}

// Projection and snapping: three float roundings, then to the grid with ties to even.
Point Project(Vertex v) {
  precise vec3 normalized = vec3(dvec3(v.clip.xyz) / v.clip.w);
  vec2 half_size = 0.5 * vec2(image_size);
  precise vec2 pixels = normalized.xy * half_size + half_size;
  vec2 snapped = roundEven(pixels * float(1 << subpixel_bits)) * float(256 >> subpixel_bits);
  return Point(snapped, normalized.z, 1.0 / abs(v.clip.w), v.weights);
}

// Edge functions: twice the signed area of a, b and p.
double Edge(dvec2 a, dvec2 b, dvec2 p) {
  return (b.x - a.x) * (p.y - a.y) - (b.y - a.y) * (p.x - a.x);
}

// The fill rule, for an edge with the triangle on its positive side.
bool Inside(dvec2 from, dvec2 to, dvec2 p) {
  bool left = to.y < from.y;
  bool top = to.y == from.y && to.x > from.x, bottom = to.y == from.y && to.x < from.x;
  bool owned = left || fill_rule == kInclusive || (fill_rule == kTopLeft ? top : bottom);
  return Edge(from, to, p) >= (owned ? 0.0 : 1.0);
}

dvec3 ScreenWeights(Piece t, dvec2 p) {
  dvec3 edges = dvec3(Edge(t.b.at, t.c.at, p), Edge(t.c.at, t.a.at, p), Edge(t.a.at, t.b.at, p));
  return edges / Edge(t.a.at, t.b.at, t.c.at);
}

// Interpolation: the weights of the triangle's corners at p.
dvec3 Weights(Piece t, dvec2 p) {
  dvec3 w = ScreenWeights(t, p);
  if (perspective_correct) w *= dvec3(t.a.inverse_w, t.b.inverse_w, t.c.inverse_w);
  dvec2 bc = (w.x * t.a.weights + w.y * t.b.weights + w.z * t.c.weights) / (w.x + w.y + w.z);
  return dvec3(1.0 - bc.x - bc.y, bc);
}

// Filtering, on 8-bit codes with weights in 256ths.
int Wrap(int texel, int size, int wrap) {
  if (wrap == kClamp) return clamp(texel, 0, size - 1);
  int period = wrap == kRepeat ? size : 2 * size;
  texel = texel < 0 ? period - 1 - (-1 - texel) % period : texel % period;
  return texel < size ? texel : period - 1 - texel;
}

vec4 Texel(Material m, int level, ivec2 size, ivec2 at, bool decode) {
  int row = images[m.image + 3 + level] + Wrap(at.y, size.y, m.wrap_v) * (size.x + 1);
  vec4 texel = unpackUnorm4x8(uint(images[row + Wrap(at.x, size.x, m.wrap_u)]));
  vec3 light = mix(pow((texel.rgb + 0.055) / 1.055, vec3(2.4)), texel.rgb / 12.92,
                   lessThan(texel.rgb, vec3(0.04045)));
  return vec4(decode ? light : round(255.0 * texel.rgb), round(255.0 * texel.a));
}

vec4 Bilinear(Material m, int level, dvec2 uv, bool nearest, bool decode) {
  ivec2 size = max(ivec2(images[m.image], images[m.image + 1]) >> level, 1);
  dvec2 texels = mod(uv, 2.0) * dvec2(size);
  if (m.wrap_u == kClamp) texels.x = clamp(uv.x, 0.0, 1.0) * double(size.x);
  if (m.wrap_v == kClamp) texels.y = clamp(uv.y, 0.0, 1.0) * double(size.y);
  ivec2 p = nearest ? ivec2(texels) * 256 : ivec2(texels * 256.0 + 0.5) - 128;
  ivec2 at = p >> 8;
  vec2 f = vec2(p & 255);
  float both = decode ? f.x * f.y / 256.0 : floor(f.x * f.y / 256.0 + 0.5);
  vec4 sum = (Texel(m, level, size, at, decode) * (256.0 - f.x - f.y + both) +
              Texel(m, level, size, at + ivec2(1, 0), decode) * (f.x - both) +
              Texel(m, level, size, at + ivec2(0, 1), decode) * (f.y - both) +
              Texel(m, level, size, at + ivec2(1, 1), decode) * both) / 256.0;
  return vec4(decode ? EncodeSrgb(sum.rgb) : floor(sum.rgb + 0.5), floor(sum.a + 0.5));
}

vec4 Filter(Triangle t, Piece piece, dvec2 p) {
  Material m = t.material;
  if (m.image < 0) return vec4(255);
  dmat3x2 uvs = dmat3x2(t.a.uv, t.b.uv, t.c.uv);
  dvec2 uv = uvs * Weights(piece, p);
  dvec2 scale = dvec2(images[m.image], images[m.image + 1]) * (supersampled ? 128.0 : 256.0);
  vec2 dx = vec2((uvs * Weights(piece, p + dvec2(1, 0)) - uv) * scale);
  vec2 dy = vec2((uvs * Weights(piece, p + dvec2(0, 1)) - uv) * scale);
  float texels_per_pixel = clamp(max(length(dx), length(dy)), 1.0, 65536.0);
  int level = int(round(256.0 * log2(texels_per_pixel)));  // in 256ths
  bool nearest = (level == 0 ? m.magnify : m.minify) == 0;
  if (m.mip == kNearestMip) level = (level + 127) & -256;
  int last = m.mip == kNoMips ? 0 : images[m.image + 2] - 1;
  level = min(level, 256 * last);
  vec4 upper = Bilinear(m, level >> 8, uv, nearest, decode_magnified && level == 0);
  if ((level & 255) == 0) return upper;
  vec4 lower = Bilinear(m, (level >> 8) + 1, uv, nearest, false);
  return floor(mix(upper, lower, float(level & 255) / 256.0) + 0.5);
}

// The winner so far.
int best = -1;
float best_depth = 0.0;
Piece best_piece;

// Culling, coverage, the depth test and the alpha test.
void Try(int number, Piece piece, dvec2 p, dvec2 shaded) {
  double area = Edge(piece.a.at, piece.b.at, piece.c.at);
  if (area == 0.0 || area * double(triangles[number].material.culled_sign) > 0.0) return;
  dvec2 a = piece.a.at, b = piece.b.at, c = piece.c.at;
  if (area < 0.0) { b = piece.c.at; c = piece.b.at; }
  if (!Inside(a, b, p) || !Inside(b, c, p) || !Inside(c, a, p)) return;
  dvec3 depths = dvec3(piece.a.depth, piece.b.depth, piece.c.depth);
  float depth = float(dot(ScreenWeights(piece, p), depths));
  if (!(depth < (depth_test ? best_depth : 0.0))) return;
  if (MASKS && triangles[number].material.cutoff > 0.0) {
    Triangle t = triangles[number];
    float alpha = float(dot(Weights(piece, shaded), dvec3(t.a.alpha, t.b.alpha, t.c.alpha)));
    if (Filter(t, piece, shaded).a / 255.0 * alpha < t.material.cutoff) return;
  }
  best = number;
  best_depth = depth;
  best_piece = piece;
}

void main() {
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  dvec2 p = dvec2((window_corner + pixel) * 256 + sample_offset);
  dvec2 shaded = supersampled ? p : dvec2((window_corner + pixel) * 256 + 128);
  int cell = pixel.y / cells.x * cells.y + pixel.x / cells.x;
  for (int i = lists[cell], end = lists[cell + 1]; i < end; ++i) {
    int number = lists[i];
    Vertex a = Vertex(triangles[number].a.clip, vec2(0, 0));
    Vertex b = Vertex(triangles[number].b.clip, vec2(1, 0));
    Vertex c = Vertex(triangles[number].c.clip, vec2(0, 1)), d;
    int vertices = Clip(a, b, c, d);
    for (int fan = 2; fan < vertices; ++fan, b = c, c = d) {
      Try(number, Piece(Project(a), Project(b), Project(c)), p, shaded);
    }
  }
  seen = uvec4(0);
  if (best < 0) return;
  Triangle t = triangles[best];
  seen = Sample(t.a.id, Edge(best_piece.a.at, best_piece.b.at, best_piece.c.at) > 0.0,
                vec2(Weights(best_piece, shaded).yz), Filter(t, best_piece, shaded).rgb);
}
