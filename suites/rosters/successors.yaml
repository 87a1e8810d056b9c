# The roster `paper`, with each model's next release in its place. Keys come from the environment or .env.
# Prices are litellm's, in US dollars per million tokens. --max-cost is only as right as they are, and providers
# charge more in some regions: compare them with your bill, and correct them in a copy.
models:
  qwen3.7-plus:
    model: openai/qwen3.7-plus
    api_base: https://dashscope.aliyuncs.com/compatible-mode/v1
    anthropic_base: https://dashscope.aliyuncs.com/apps/anthropic
    api_key_env: DASHSCOPE_KEY
    price:
      input: 0.4
      output: 1.6
      cached: 0.08
      tiers: [{above: 256000, input: 1.2, output: 4.8, cached: 0.24}]
    tools: true
    json_schema: false
    max_output_tokens: 32768
  glm-5.1:
    model: openai/glm-5.1
    api_base: https://dashscope.aliyuncs.com/compatible-mode/v1
    anthropic_base: https://dashscope.aliyuncs.com/apps/anthropic
    api_key_env: DASHSCOPE_KEY
    price: {input: 1.4, output: 4.4, cached: 0.26}
    tools: true
    json_schema: false
    max_output_tokens: 32768
  kimi-k2.6:
    model: openai/kimi-k2.6
    api_base: https://api.moonshot.ai/v1
    anthropic_base: https://api.moonshot.ai/anthropic
    api_key_env: MOONSHOT_KEY
    price: {input: 0.95, output: 4, cached: 0.16}
    tools: true
    json_schema: false
    max_output_tokens: 32768
    temperature: 1.0
seats:
  - {model: qwen3.7-plus, harness: qwen-code}
  - {model: glm-5.1, harness: claude-code}
  - {model: kimi-k2.6, harness: kimi-code}
harness: claude-code
homogeneous: glm-5.1
server: glm-5.1
