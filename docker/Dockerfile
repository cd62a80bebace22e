# From the repository's root:
#   docker build -f docker/Dockerfile -t editnts:0.1.0 .
#   docker build -f docker/Dockerfile -t editnts:0.1.0-cuda --target cuda .

FROM python:3.11-slim-bookworm AS python
ENV PATH=/opt/editnts/bin:$PATH

FROM python AS wheel
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
COPY . /src
RUN python -m venv /opt/editnts && pip wheel --no-deps --wheel-dir /wheels /src

FROM wheel AS build-cpu
# On x86-64 the package depends on the GPU wheel. The CPU wheel of the same version is a fraction of its size.
RUN pip install /wheels/editnts-*.whl \
    && version="$(python -c 'import importlib.metadata as m; print(m.version(m.packages_distributions()["onnxruntime"][0]))')" \
    && pip uninstall --yes onnxruntime-gpu \
    && pip install --no-deps "onnxruntime==$version"

FROM wheel AS build-cuda
# The extra brings the CUDA and cuDNN libraries that this onnxruntime-gpu was built for, so no base image has to match.
# hadolint ignore=DL3013
RUN set -- /wheels/editnts-*.whl && pip install "$1[gpu]"

FROM python AS runtime
ENV EDITNTS_HOST=0.0.0.0 \
    EDITNTS_PORT=8000 \
    ORT_DISABLE_TELEMETRY=1 \
    PYTHONDONTWRITEBYTECODE=1 \
    MALLOC_ARENA_MAX=2
# NLTK cannot be imported by a user with no home folder. Nothing is written there.
ENV HOME=/nonexistent
USER 10001:10001
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ['EDITNTS_PORT'])); c.request('GET', '/health'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["editnts"]
CMD ["serve"]

FROM runtime AS cuda
# The NVIDIA container toolkit reads these, mounts the host's driver, and refuses a driver that is too old.
ENV NVIDIA_VISIBLE_DEVICES=all \
    NVIDIA_DRIVER_CAPABILITIES=compute,utility \
    NVIDIA_REQUIRE_CUDA="cuda>=13.0" \
    LD_LIBRARY_PATH=/usr/local/nvidia/lib64 \
    CUDA_CACHE_PATH=/tmp/cuda \
    EDITNTS_DEVICE=cuda \
    EDITNTS_MAX_BATCH_SENTENCES=64
COPY --from=build-cuda /opt/editnts /opt/editnts

FROM runtime AS cpu
ENV EDITNTS_DEVICE=cpu
COPY --from=build-cpu /opt/editnts /opt/editnts
