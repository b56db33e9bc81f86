# Joins the scripts and styles in WEB into one file, OUTPUT, which lacks only a run's data.

function(join suffix result)
  file(GLOB shared ${WEB}/*.${suffix})
  file(GLOB views ${WEB}/views/*.${suffix})
  foreach(path ${shared} ${views})
    file(READ ${path} text)
    string(APPEND joined "${text}")
  endforeach()
  set(${result} "${joined}" PARENT_SCOPE)
endfunction()

join(js script)
join(css style)
file(READ ${WEB}/page.html page)
string(REPLACE "@STYLE@" "${style}" page "${page}")
string(REPLACE "@SCRIPT@" "${script}" page "${page}")
file(WRITE ${OUTPUT} "${page}")
