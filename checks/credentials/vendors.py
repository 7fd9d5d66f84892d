"""The tokens that give themselves away. Data only."""

from __future__ import annotations

from typing import NamedTuple

# Name -> the prefixes, and the fewest characters that follow one. Vendors lengthen tokens, so there is no most.
PREFIXED = {
    # Models
    "Anthropic key": ("sk-ant-", 24),
    "OpenAI key": ("sk-proj- sk-svcacct- sk-admin- sk-None-", 24),
    "OpenRouter key": ("sk-or-", 24),
    "Langfuse key": ("sk-lf-", 30),
    "model vendor's key": ("sk-", 20),
    "Anyscale key": ("esecret_", 20),
    "Bedrock key": ("ABSK bedrock-api-key-", 60),
    "Cerebras key": ("csk-", 30),
    "Firecrawl key": ("fc-", 32),
    "Fireworks key": ("fw_", 22),
    "Groq key": ("gsk_", 30),
    "Hugging Face token": ("hf_ api_org_", 30),
    "Jina key": ("jina_", 40),
    "LangSmith key": ("lsv2_ ls__", 30),
    "LlamaCloud key": ("llx-", 40),
    "NVIDIA key": ("nvapi-", 40),
    "Perplexity key": ("pplx-", 30),
    "Pinecone key": ("pcsk_", 30),
    "Replicate token": ("r8_", 30),
    "Tavily key": ("tvly-", 24),
    "Together key": ("tgp_v1_", 30),
    "Voyage key": ("pa-", 43),
    "Weights & Biases key": ("wandb_v1_", 30),
    "xAI key": ("xai-", 40),
    # Code hosts and builds
    "GitHub token": ("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", 30),
    "GitLab token": ("glpat- gldt- glft- glsoat- glrt- glcbt- glimt- glptt- glagent- gloas- GR1348941", 20),
    "Atlassian token": ("ATATT ATCTT ATBB BBDC-", 28),
    "Buildkite token": ("bkua_ bkct_", 30),
    "CircleCI token": ("CCIPAT_ CCIPRJ_", 30),
    "SonarQube token": ("sqp_ squ_ sqa_", 36),
    "Sourcegraph token": ("sgp_", 36),
    # Clouds and databases
    "Google key": ("AIza", 30),
    "Google OAuth secret": ("GOCSPX- ya29.", 24),
    "Aiven password": ("AVNS_", 16),
    "Alibaba Cloud key": ("LTAI", 16),
    "Cloudflare token": ("cfut_ cfat_ cfk_", 36),
    "Databricks token": ("dapi", 32),
    "DigitalOcean token": ("dop_v1_ doo_v1_ dor_v1_", 40),
    "Fly.io token": ("fo1_ fm1r_ fm2_", 36),
    "Heroku key": ("HRKU-", 30),
    "Neon credential": ("napi_ npg_", 12),
    "Netlify token": ("nfp_", 30),
    "PlanetScale credential": ("pscale_tkn_ pscale_pw_ pscale_oauth_", 24),
    "Pulumi token": ("pul-", 40),
    "Render key": ("rnd_", 24),
    "Supabase key": ("sbp_ sb_secret_", 24),
    "Tailscale key": ("tskey-", 20),
    "Tencent Cloud key": ("AKID", 32),
    "Vercel token": ("vcp_ vck_ vci_ vercel_blob_rw_", 24),
    "Yandex Cloud key": ("AQVN", 35),
    # Secret stores
    "1Password token": ("ops_eyJ", 40),
    "age key": ("AGE-SECRET-KEY-1", 40),
    "Doppler token": ("dp.pt. dp.st. dp.sa. dp.ct.", 30),
    "Vault token": ("hvs. hvb. hvr.", 24),
    # Chat, mail and work
    "Slack token": ("xoxb- xoxp- xoxa- xoxs- xoxr- xoxc- xoxd- xoxe- xoxe. xoxo- xapp-", 20),
    "Brevo key": ("xkeysib- xsmtpsib-", 40),
    "Contentful token": ("CFPAT-", 40),
    "Figma token": ("figd_", 30),
    "HubSpot token": ("pat-na1- pat-eu1-", 30),
    "Linear key": ("lin_api_ lin_oauth_", 30),
    "Mailgun key": ("key-", 32),
    "Meta token": ("EAA", 80),
    "Notion token": ("ntn_ secret_", 40),
    "Postman key": ("PMAK-", 40),
    "Resend key": ("re_", 30),
    "SendGrid key": ("SG.", 50),
    # Payments
    "Stripe key": ("sk_live_ rk_live_ sk_test_ rk_test_", 16),
    "webhook secret": ("whsec_", 24),
    "secret key": ("sk_", 30),
    "Flutterwave key": ("FLWSECK", 30),
    "Mercado Pago token": ("APP_USR-", 50),
    "Paddle key": ("pdl_live_ pdl_sdbx_", 40),
    "Shopify token": ("shpat_ shpss_ shpca_ shppa_", 30),
    "Square token": ("sq0atp- sq0csp- EAAA", 22),
    # Registries
    "npm token": ("npm_", 30),
    "PyPI token": ("pypi-", 50),
    "Artifactory key": ("AKC cmVmdGtu", 40),
    "Clojars token": ("CLOJARS_", 40),
    "crates.io token": ("cio", 32),
    "Docker Hub token": ("dckr_pat_ dckr_oat_", 20),
    "NuGet key": ("oy2", 43),
    "RubyGems key": ("rubygems_", 40),
    # Monitoring
    "Dynatrace token": ("dt0c01.", 60),
    "Grafana token": ("glsa_ glc_ eyJrIjoi", 30),
    "Mapbox token": ("sk.eyJ", 40),
    "New Relic key": ("NRAK- NRII- NRAA-", 24),
    "PostHog key": ("phx_", 30),
    "Sentry token": ("sntrys_ sntryu_", 40),
}

# Name -> the pattern of a token that has its mark further in.
MARKED = {
    "Airtable token": r"pat\w{14}\.[0-9a-f]{64}",
    "Terraform Cloud token": r"\w{14}\.atlasv1\.[\w-]{40}",
    "Artifactory password": r"AP[0-9A-F](?=[0-9A-Z]*+[a-z])[A-Za-z0-9]{20,40}$",
    "Azure DevOps token": r"[A-Za-z0-9]{52}JQQJ9[A-Za-z0-9]{27}",
}


class Plugin(NamedTuple):
    """A detector of detect-secrets."""

    name: str
    module: str
    detector: str
    worth_asking: str
    """A rough pattern for the start of a token, which spares ordinary notes the slow import."""


PLUGINS = (
    Plugin("AWS access key", "aws", "AWSKeyDetector", r"A[3BCKS][A-Z0-9]{18}(?![^\W_])"),
    Plugin("JSON Web Token", "jwt", "JwtTokenDetector", r"eyJ[\w-]+\.[\w-]+\.[\w-]{16}"),
    Plugin("Discord bot token", "discord", "DiscordBotTokenDetector", r"[MNO][\w-]{23,25}\.[\w-]{6}\.[\w-]{27}"),
    Plugin("Mailchimp key", "mailchimp", "MailchimpDetector", r"[0-9a-z]{32}-us\d"),
    Plugin("Telegram bot token", "telegram_token", "TelegramBotTokenDetector", r"\d{8,10}:[\w-]{35}_?$"),
    Plugin("Twilio key", "twilio", "TwilioKeyDetector", r"SK[0-9a-z]{32}(?![^\W_])"),
)
