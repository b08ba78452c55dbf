"""One client for OpenAI-compatible servers, with its cache, budget and prompts."""
