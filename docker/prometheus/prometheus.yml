global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: editnts
    dns_sd_configs:
      - names: [editnts-replicas]
        type: A
        port: 8000
