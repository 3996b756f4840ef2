FROM python:3.12-slim
RUN --mount=target=/source pip install --no-cache-dir -c /source/constraints.txt "/source[serve]"
USER nobody
EXPOSE 8000
CMD ["mwp", "serve", "--host", "0.0.0.0"]
