#include "server/routes/within_limits.h"

#include <memory>

#include "server/http/service.h"

namespace rasterd {

HttpResponse AnswerWithinLimits(const HttpRequest& request,
                                const std::function<HttpResponse(Reservation&)>& answer) {
  const auto reservation =
      std::make_shared<Reservation>(request.service->state.memory, Reservation::Use::kRequest);
  HttpResponse response;
  reservation->Run(CurrentLimits().stop, [&] { response = answer(*reservation); });
  reservation->KeepOnly(response.BodySize());
  response.held = reservation;
  return response;
}

}  // namespace rasterd
