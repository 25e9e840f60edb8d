FROM python:3.12-slim

# The fonts draw names in any script in PNG plots.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends fonts-noto-core fonts-noto-cjk \
    && rm -rf /var/lib/apt/lists/*

COPY . /source
RUN pip install --no-cache-dir "/source[formats]" && rm -rf /source

RUN useradd --create-home --uid 10001 rfselect \
    && install --directory --owner rfselect --mode 700 /home/rfselect/data /home/rfselect/.cache
USER rfselect
WORKDIR /home/rfselect
ENV RFSELECT_DATA_DIR=/home/rfselect/data

EXPOSE 8000
CMD ["rfselect", "serve", "--host", "0.0.0.0"]
