-- Runs Lmod's own `spider`, and prints the modules that it has found. As it is, that program ignores the site's cache,
-- and takes long to print far more than is needed. So this steps in where it builds its table of modules.
-- It must have no single quotes, and must work in Lua 5.1.

local getenv, exit, out = os.getenv, os.exit, {}

-- Nearly all that Lmod builds stays in use, so collecting less often saves a sixth of the time.
collectgarbage("setpause", 400)

local function say(key, text)
  out[#out + 1] = key .. " " .. text:sub(1, 4000):gsub("%c", " ") .. "\n"
end

local function is_private(file)
  for home in getenv("HOMES"):gmatch("[^\n]+") do
    local start = home:gsub("/$", "") .. "/"
    if #start > 1 and file:sub(1, #start) == start then return true end
  end
end

local function is_hidden(rc, name, file, module, directory)
  -- Before 8.7, `spider` overlooks the .modulerc of a directory inside a hierarchy.
  local hidden = ((rc.__mpathT or {})[directory] or {}).hiddenT or {}
  if module.hidden or hidden[module.fullName] == true or hidden[file] == true then return true end
  local forbidden = rc.isForbidden and rc:isForbidden{fullName = module.fullName, sn = name, fn = file, mpath = directory}
  return forbidden and forbidden.forbiddenState == "forbid"
end

-- The module with the greatest weight is the default. `spider` leaves out the defaults of the site-wide .modulerc.
local function weight(rc, module)
  local own = module.wV or ""
  if rc.find_wght_for_fullName then return rc:find_wght_for_fullName(module.fullName, own) end
  return ((rc.__fullNameDfltT or {})[module.fullName] or "") .. own
end

-- Lmod keeps no prerequisites, so they are read from the file. A line that is indented may depend on a condition.
local function say_prerequisites(text)
  if not text:find("prereq", 1, true) then return end
  for line in text:gmatch("[^\n]+") do
    if line:find("^prereq") or line:find("load") or line:find("depends[_-]on") then say("line", line) end
  end
end

local function say_module(rc, name, file, module)
  local directory = module.mpath or file:gsub("%.lua$", ""):sub(1, -#module.fullName - 2)
  local at = (":" .. getenv("MODULEPATH") .. ":"):find(":" .. directory .. ":", 1, true)
  if not (at or module.parentAA) or is_private(file) or is_hidden(rc, name, file, module, directory) then return end
  -- The cache also has files that have been removed since, and those that only its owner may read.
  local opened = io.open(file)
  if not opened then return end
  local text = opened:read("*a") or ""
  opened:close()
  say("module", module.fullName)
  say("name", name)
  say("weight", weight(rc, module))
  for _, parents in ipairs(not at and module.parentAA or {{}}) do say("after", table.concat(parents, " ")) end
  for _, line in ipairs(module.whatis or {}) do say("whatis", line) end
  say_prerequisites(text)
end

local function step_in(Cache)
  local build = Cache.build
  function Cache.build(self, ...)
    self.buildFresh = false
    local _, modules = build(self, ...)
    local rc = require("MRC"):singleton()
    for name, files in pairs(modules) do
      for file, module in pairs(files) do say_module(rc, name, file, module) end
    end
    io.stdout:write("\n~modules\n", table.concat(out))
    io.stdout:flush()
    exit(0)
  end
end

local plain_require, has_stepped_in = require, false
function require(name)
  local found = plain_require(name)
  if name == "Cache" and not has_stepped_in then
    has_stepped_in = true
    step_in(found)
  end
  return found
end

arg = {[0] = getenv("SPIDER"), getenv("MODULEPATH")}
dofile(arg[0])
error("this version of Lmod cannot be read")
