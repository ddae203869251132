from skillgap.skill.secrets import JOB_TOKEN_NAMES, service_words

__all__ = ["JOB_TOKEN_NAMES", "service_words"]
