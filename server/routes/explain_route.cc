#include "server/routes/explain_route.h"

#include "proto/report/explain.h"
#include "server/http/service.h"
#include "server/render/submission_source.h"
#include "server/routes/bodies.h"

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
  const Submission submission = ReadSubmission(request, settings);
  ServiceState& state = request.service->state;
  Reservation reservation(state.memory, Reservation::Use::kRequest);
  const SubmissionSource work(state, submission, reservation);
  work.ReserveFrame();
  return JsonResponse(Explain(work.Scene(), work, query).json);
}

}  // namespace rasterd
