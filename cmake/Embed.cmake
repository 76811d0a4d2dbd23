# Writes files into the C source OUTPUT. With INPUT, SYMBOL is that file's bytes and a NUL. With
# LIST, a file of names and paths on alternate lines, SYMBOL is a FileList.
function(c_literal path literal_name length_name)
  file(READ ${path} hex HEX)
  string(LENGTH "${hex}" digits)
  math(EXPR length "${digits} / 2")
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  set(${literal_name} "\"${escaped}\"" PARENT_SCOPE)
  set(${length_name} ${length} PARENT_SCOPE)
endfunction()

if(INPUT)
  c_literal(${INPUT} literal length)
  file(WRITE ${OUTPUT} "const char ${SYMBOL}[] = ${literal};\n")
  return()
endif()

file(STRINGS ${LIST} lines ENCODING UTF-8)
while(lines)
  list(POP_FRONT lines name path)
  c_literal(${path} literal length)
  string(APPEND rows "{\"${name}\", ${literal}, ${length}},\n")
endwhile()
file(WRITE ${OUTPUT} "#include \"base/files.h\"
static File files[] = {\n${rows}};
const FileList ${SYMBOL} = {files, COUNT_OF(files), COUNT_OF(files)};\n")
