# The models and agent CLIs of FederatedSkill (arXiv 2606.03143). Keys come from the environment or .env.
# Prices are US dollars per million tokens. --max-cost is only as right as they are, and providers charge
# more for long prompts and in some regions: compare them with your bill, and correct them in a copy.
models:
  qwen3.6-plus:
    model: openai/qwen3.6-plus
    api_base: https://dashscope.aliyuncs.com/compatible-mode/v1
    anthropic_base: https://dashscope.aliyuncs.com/apps/anthropic
    api_key_env: DASHSCOPE_KEY
    price: {input: 0.5, output: 3}
    tools: true
    json_schema: false
  glm-5:
    model: openai/glm-5
    api_base: https://dashscope.aliyuncs.com/compatible-mode/v1
    anthropic_base: https://dashscope.aliyuncs.com/apps/anthropic
    api_key_env: DASHSCOPE_KEY
    price: {input: 1, output: 3.2, cached: 0.2}
    tools: true
    json_schema: false
  kimi-k2.5:
    model: openai/kimi-k2.5
    api_base: https://api.moonshot.ai/v1
    anthropic_base: https://api.moonshot.ai/anthropic
    api_key_env: MOONSHOT_KEY
    price: {input: 0.6, output: 3, cached: 0.1}
    tools: true
    json_schema: false
    temperature: 1.0
seats:
  - {model: qwen3.6-plus, harness: qwen-code}
  - {model: glm-5, harness: claude-code}
  - {model: kimi-k2.5, harness: kimi-code}
harness: claude-code
homogeneous: glm-5
server: glm-5
