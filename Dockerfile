FROM python:3.15-slim

WORKDIR /app
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt s3fs
COPY .streamlit/config.toml .streamlit/
COPY app.py serve.py ./
COPY pca_core pca_core
COPY pca_app pca_app
RUN useradd --create-home --uid 1000 pca && install -d -o pca -m 700 /shares

USER pca
ENV PCA_EXPLORER_STORE=/shares \
    STREAMLIT_SERVER_ADDRESS=0.0.0.0 \
    STREAMLIT_SERVER_HEADLESS=true
VOLUME /shares
EXPOSE 8501
HEALTHCHECK --start-period=20s CMD ["python", "-m", "pca_app.health"]
CMD ["streamlit", "run", "serve.py"]
