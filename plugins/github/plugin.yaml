format: 1
name: github
version: 1.0.0
description: Issues and pull requests on GitHub
main: src/index.ts

settings:
  api_url:
    description: The REST API. For GitHub Enterprise Server, https://HOST/api/v3
    type: url
    default: https://api.github.com

credentials:
  token: A personal access token with the Issues and Pull requests permissions

dimensions:
  repos:
    description: Repositories, as owner/name. Letter case counts.
    example: octo-org/*
