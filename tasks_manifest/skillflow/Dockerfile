# What SkillFlow's tasks start from. Build it with `fedskill tasks image skillflow`.
FROM node:22.20.0-bookworm-slim AS clis
RUN npm install --global --prefix /usr/local --no-audit --no-fund \
    @anthropic-ai/claude-code@2.1.358 \
    @qwen-code/qwen-code@0.24.4 \
    @moonshot-ai/kimi-code@2.1.0 \
    @openai/codex@0.177.3

FROM ubuntu:24.04
ENV DEBIAN_FRONTEND=noninteractive HOME=/root LANG=C.UTF-8 LC_ALL=C.UTF-8 PATH=/root/.local/bin:$PATH
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        ca-certificates curl git python3 python3-pip python3-venv ripgrep xz-utils \
    && rm -rf /var/lib/apt/lists/*
COPY --from=clis /usr/local/ /usr/local/
RUN for cli in node claude qwen kimi codex; do "$cli" --version || exit; done
WORKDIR /workspace
