# docker build -t rasterd .                    no GL
# docker build -t rasterd:gpu --target gpu .   adds the GPU worker and Mesa
ARG BASE=debian:bookworm-slim

FROM $BASE AS build
COPY deploy/install-packages /src/deploy/
COPY deploy/packages /src/deploy/packages
# Further packages for this stage, such as ccache.
ARG TOOLS=""
ENV LANG=C.UTF-8
RUN /src/deploy/install-packages build gpu python deb && apt-get install -y $TOOLS
COPY . /src
RUN /src/deploy/make-debs

FROM $BASE AS runtime
COPY --from=build /src/build/packages/rasterd_*.deb /tmp/
# /data is open to all, so that any --user can keep its jobs there.
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      /tmp/*.deb ca-certificates \
 && rm -rf /tmp/*.deb /var/lib/apt/lists/* /var/cache/apt/* \
 && useradd --uid 10001 --user-group --home-dir /data rasterd \
 && install -d -m 1777 /data /work
ENV RASTERD_HOST=0.0.0.0 RASTERD_PORT=8080 RASTERD_DATA=/data
USER 10001:10001
WORKDIR /work
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=6s --start-period=10s CMD ["rasterd", "health"]
ENTRYPOINT ["rasterd"]
CMD ["serve"]

FROM runtime AS gpu
USER root
COPY --from=build /src/build/packages/rasterd-gpu_*.deb /tmp/
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      /tmp/*.deb libegl-mesa0 libgl1-mesa-dri \
 && rm -rf /tmp/*.deb /var/lib/apt/lists/* /var/cache/apt/*
# glvnd loads only the drivers that a file names, and NVIDIA's runtime does not always bring one.
COPY deploy/system/10_nvidia.json /usr/share/glvnd/egl_vendor.d/
# NVIDIA's runtime mounts its EGL driver only when asked. Mesa's cache would land in /data.
ENV NVIDIA_DRIVER_CAPABILITIES=graphics,utility MESA_SHADER_CACHE_DISABLE=true
USER 10001:10001

# The last stage is the default.
FROM runtime
