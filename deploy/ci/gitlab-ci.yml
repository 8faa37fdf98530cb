# Add to .gitlab-ci.yml, and set the CI/CD variable RASTERD_IMAGE to the name and version under
# which you keep rasterd's container image.
images:
  image:
    name: $RASTERD_IMAGE
    entrypoint: [""]  # GitLab starts a shell
  script:
    - rasterd check scenes --report report
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  artifacts:
    when: always
    expose_as: image report
    paths: [report/]
    reports:
      junit: report/junit.xml
