-- For wrk: renders the asset arg[1] at the size arg[2], each time from a camera that no earlier
-- request had, so that no answer comes from the cache. arg[3] sets this run apart from others.
local count, scene, elevation = 0, nil, nil

function init(arg)
  scene = string.format('{"size": %s, "objects": [{"model": "%s"}], "camera": %%s}', arg[2], arg[1])
  elevation = arg[3]
end

function request()
  count = count + 1
  local camera = string.format('{"azimuth": %f, "elevation": %s}', count * 7.001, elevation)
  return wrk.format("POST", "/v1/render", nil, string.format(scene, camera))
end

function done(summary, latency)
  local errors = summary.errors
  print(string.format('{"rate": %f, "p99_ms": %f, "median_ms": %f, "errors": %d}',
    summary.requests / summary.duration * 1e6, latency:percentile(99) / 1e3,
    latency:percentile(50) / 1e3,
    errors.connect + errors.read + errors.write + errors.status + errors.timeout))
end
