-- The health of a Bellwether check. Argo CD gives it as `obj`, and no string library.
if obj.spec ~= nil and obj.spec.suspend then
  return { status = "Suspended", message = "The check is suspended." }
end

local status = obj.status or {}
if status.observedGeneration == obj.metadata.generation then
  for _, condition in ipairs(status.conditions or {}) do
    if condition.type == "Ready" then
      local health = "Progressing"
      if condition.status == "True" then
        health = "Healthy"
      elseif condition.severity == "Error" or status.phase == "Degraded" then
        health = "Degraded"
      end
      return { status = health, message = condition.message }
    end
  end
end
return { status = "Progressing", message = "Waiting for the controller to look at it." }
