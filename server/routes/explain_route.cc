#include "server/routes/explain_route.h"

#include "proto/report/explain.h"
#include "server/http/service.h"
#include "server/render/submission_run.h"
#include "server/routes/bodies.h"
#include "server/routes/within_limits.h"

namespace rasterd {

HttpResponse HandleExplain(const HttpRequest& request) {
  PixelQuery query;
  NamedTexts settings;
  for (const auto& [name, value] : request.query) {
    if (name == "x") {
      query.x = value;
    } else if (name == "y") {
      query.y = value;
    } else if (name == "view") {
      query.view = value;
    } else {
      settings.emplace_back(name, value);
    }
  }
  if (query.x.empty() || query.y.empty()) {
    throw Error(ErrorKind::kUnreadable, "bad_pixel",
                "The query names no pixel. Add one, as in /v1/explain?x=10&y=20.");
  }
  return AnswerWithinLimits(request, [&](Reservation& reservation) {
    const Submission submission = ReadSubmission(request, settings);
    const SubmissionRun run(request.service->state, submission, reservation);
    run.Admit();
    return JsonResponse(Explain(run.Scene(), run, query).json);
  });
}

}  // namespace rasterd
