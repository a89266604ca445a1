// Performs an effect whose body has recipes: see events/filling.hpp. The values live only in this call and its request.
#pragma once

#include "adapters/kube/writer.hpp"

namespace reckon {

// As `Writer::perform`, once the Secrets have been read. If one cannot be, nothing is sent and the outcome says why.
void perform_filled(Writer& writer, const Effect& effect, const Source& source, const Intake& intake,
                    Writer::Done done);

}  // namespace reckon
