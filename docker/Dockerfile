# From the repository's root: docker build -f docker/Dockerfile .
FROM python:3.12-slim AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PATH=/opt/swaygraph/bin:$PATH
WORKDIR /source
COPY requirements.lock ./
# PyPI's torch for Linux brings gigabytes of CUDA, so the locked version comes from the CPU index.
RUN python -m venv /opt/swaygraph \
    && grep '^torch==' requirements.lock > torch.txt \
    && pip install --no-deps --index-url https://download.pytorch.org/whl/cpu -r torch.txt
COPY . .
# hadolint ignore=DL3013
RUN pip install --constraint requirements.lock ".[serve,sql,text]"

FROM python:3.12-slim
COPY --from=build /opt/swaygraph /opt/swaygraph
RUN useradd --uid 10001 --create-home swaygraph \
    && install -d -o swaygraph -m 700 /state /inbox
ENV PATH=/opt/swaygraph/bin:$PATH \
    SWAYGRAPH_HOME=/state \
    SWAYGRAPH_INBOX=/inbox \
    NUMBA_CACHE_DIR=/home/swaygraph/numba
USER 10001
WORKDIR /state
VOLUME ["/state"]
HEALTHCHECK --interval=15m --timeout=2m --start-period=1h CMD ["swaygraph", "status"]
ENTRYPOINT ["swaygraph"]
CMD ["schedule"]
