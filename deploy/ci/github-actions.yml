# Save as .github/workflows/images.yml, and set the repository variable RASTERD_IMAGE to the name
# and version under which you keep rasterd's container image.
name: images
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          lfs: true
      - name: Compare the scenes with their goldens
        env:
          IMAGE: ${{ vars.RASTERD_IMAGE }}
        run: >
          docker run --rm --user "$(id -u):$(id -g)" -v "$PWD:/work"
          "${IMAGE:?Set the repository variable RASTERD_IMAGE}" check scenes --report report
      - name: Show the summary
        if: ${{ !cancelled() && hashFiles('report/summary.md') != '' }}
        run: cat report/summary.md >> "$GITHUB_STEP_SUMMARY"
      - name: Keep the report
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: image-report
          path: report
