"""Training, and conversion to CTranslate2. The only package that imports torch."""
